#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "test/support/cluster/daemon.h"
#include "test/support/cluster/mentions.h"
#include "test/support/cluster/process.h"

namespace kube::test {

using Words = std::vector<std::string>;

// The program under test, with `more` after `words`.
inline Command Controller(const Words& words, const Words& more = {}) {
  Command command{{Daemon::Program()}};
  command.argv.insert(command.argv.end(), words.begin(), words.end());
  command.argv.insert(command.argv.end(), more.begin(), more.end());
  return command;
}

// `cluster` and `user` are YAML fields separated by commas, such as "server: a, proxy-url: b".
inline std::string KubeconfigText(const std::string& cluster, const std::string& user = "") {
  return "current-context: c\ncontexts: [{name: c, context: {cluster: c, user: u}}]\n"
         "clusters: [{name: c, cluster: {" +
         cluster + "}}]\nusers: [{name: u, user: {" + user + "}}]\n";
}

}  // namespace kube::test

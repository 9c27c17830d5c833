#pragma once

#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace kube::io {

struct Command {
  std::string program;  // Looked up in PATH unless it has a slash.
  std::vector<std::string> args;
  // These are added to our own environment. If a name repeats, the last value wins.
  std::vector<std::pair<std::string, std::string>> env;
  Duration time_limit{};
  size_t output_limit = 0;
};

struct CommandOutput {
  std::string failure;  // Such as "exited with status 1". Empty on success.
  std::string out;
  std::string err;  // Only the end of the standard error is kept.
};

// Runs a program to its end, with no input, default signal handling and none of our descriptors.
// Past a limit, or on `stop`, it is killed together with its children.
Result<CommandOutput> RunCommand(const Command& command, const std::stop_token& stop);

}  // namespace kube::io

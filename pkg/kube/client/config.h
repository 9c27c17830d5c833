#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kube/util/result.h"

namespace kube::client {

// PEM, given in place or by an absolute path. A file is read again when it changes.
struct Pem {
  std::string data;
  std::string file;

  bool empty() const { return data.empty() && file.empty(); }
  bool operator==(const Pem&) const = default;
};

struct ExecPlugin {
  std::string api_version;
  std::string command;
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;
  bool provide_cluster_info = false;
  std::string cluster_config;  // JSON that the cluster's entry holds for the plugin, if any.
  std::string install_hint;    // What to tell the user if the command does not exist.
  // A person waits for the plugin. It then shares our standard error, and has no time limit.
  bool attended = false;
  bool interactive = false;  // An attended plugin also gets our standard input, a terminal.

  bool operator==(const ExecPlugin&) const = default;
};

struct Impersonation {
  std::string user;
  std::string uid;
  std::vector<std::string> groups;
  std::map<std::string, std::vector<std::string>> extra;

  bool operator==(const Impersonation&) const = default;
};

// Where the apiserver is, and who we are to it. Holds secrets: never log it.
struct Config {
  std::string source;  // The kubeconfig's path, or "in-cluster". It is used in messages.
  std::string server;
  // The namespace of the kubeconfig's context, or of the Pod that we run in.
  std::string default_namespace = "default";

  Pem ca;
  bool insecure_skip_tls_verify = false;
  std::string tls_server_name;
  std::string proxy_url;

  Pem certificate;
  Pem key;
  std::string token;
  std::string token_file;
  std::string username;
  std::string password;
  std::optional<ExecPlugin> exec;
  Impersonation impersonation;

  std::string context;  // The name of the kubeconfig's context, if one was used.

  bool operator==(const Config&) const = default;
};

struct ConfigOverrides {
  std::string kubeconfig;  // A file that must exist.
  std::string context;
  std::string server;
  // These two name entries of the kubeconfig to use in place of the context's.
  std::string cluster;
  std::string user;
  // Tries ~/.kube/config before the Pod's service account, as kubectl does.
  bool home_before_pod = false;
  // A person runs the program, so an exec plugin may take its time to log them in.
  bool attended = false;
  bool has_terminal = false;  // Standard input is a terminal. It counts only if `attended`.
};

// Takes the first of: `overrides.kubeconfig`, $KUBECONFIG, the Pod's service account, and
// ~/.kube/config. An error is one line that names the cause and the file.
Result<Config> LoadConfig(const ConfigOverrides& overrides = {});

// The names of the contexts in the kubeconfig files that LoadConfig would read, in order of name.
Result<std::vector<std::string>> ListContexts(const ConfigOverrides& overrides = {});

}  // namespace kube::client

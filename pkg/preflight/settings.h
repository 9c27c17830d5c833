#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kube/metrics/listener.h"
#include "mode/mode.h"

namespace deployment_controller::preflight {

// How the daemon is about to run.
struct DaemonSettings {
  struct Lease {
    std::string ns;
    std::string name;
  };

  Mode mode = Mode::kManage;
  std::string ns;              // Empty: every namespace.
  std::optional<Lease> lease;  // Absent without leader election.
  std::optional<kube::metrics::Address> metrics_address;
  std::string checks_file;         // Empty: there is none.
  std::string notifications_file;  // Likewise.
};

enum class PullPolicy { kNever, kIfNotPresent, kAlways };

struct ExternalEtcd {
  std::vector<std::string> endpoints;  // Empty: the local cluster starts an etcd of its own.
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;
};

// What the local cluster is about to ask of this host.
struct NodeSettings {
  std::string name;  // Empty: the host name.
  std::vector<uint16_t> ports;
  std::vector<std::string> clean_paths;  // Each must be absent, or an empty folder.
  std::string runtime_socket;
  ExternalEtcd etcd;

  std::vector<std::string> images;
  PullPolicy pull_policy = PullPolicy::kIfNotPresent;
  bool dry_run = false;
};

}  // namespace deployment_controller::preflight

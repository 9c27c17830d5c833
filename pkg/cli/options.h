#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/client/config.h"
#include "kube/metrics/listener.h"
#include "kube/util/clock.h"
#include "mode/mode.h"
#include "preflight/settings.h"

namespace deployment_controller::cli {

enum class Command { kDaemon, kPreflight, kExplain, kVersion };

struct LeaderElectionOptions {
  bool enabled = false;  // Always false in shadow mode, whatever the flag says.
  kube::Duration lease_duration{};
  kube::Duration renew_deadline{};
  kube::Duration retry_period{};
  std::string ns;
  std::string name;
};

struct ExplainOptions {
  std::string name;  // If empty, explain lists the unfinished and stalled Deployments.
  bool json = false;
};

// The command line, parsed and validated. The defaults are those of the flags, in flag_values.cc.
struct Options {
  Command command = Command::kDaemon;
  bool help = false;  // When set, only `command` is filled in.

  kube::client::ConfigOverrides connection;
  std::string ns;  // If empty, the daemon works in all namespaces, and explain in the context's.

  Mode mode = Mode::kManage;
  double qps = 0;
  int burst = 0;
  int workers = 0;
  kube::Duration min_resync_period{};  // Zero turns resyncs off.
  kube::Duration watch_idle_timeout{};
  LeaderElectionOptions leader_election;
  std::optional<kube::metrics::Address> metrics_address;  // If empty, no port is opened.

  std::vector<std::string> ignored_preflight_errors;
  std::optional<preflight::NodeSettings> node;  // Set by `preflight --node`.

  ExplainOptions explain;
};

}  // namespace deployment_controller::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/mode.h"
#include "kube/client/config.h"
#include "kube/util/clock.h"
#include "metrics/listener.h"
#include "preflight/settings.h"

namespace kube::cli {

enum class Command { kDaemon, kPreflight, kExplain, kVersion };

struct LeaderElectionOptions {
  bool enabled = false;  // Never in shadow mode, whatever the flag says.
  Duration lease_duration{};
  Duration renew_deadline{};
  Duration retry_period{};
  std::string ns;
  std::string name;
};

struct ExplainOptions {
  std::string name;  // Empty: list what is unfinished or stalled.
  bool json = false;
};

// The command line, checked. The defaults are those of the flags, in flags.cc.
struct Options {
  Command command = Command::kDaemon;
  bool help = false;  // When set, only `command` is filled in.

  client::ConfigOverrides connection;
  std::string ns;  // Empty: every namespace, but for `explain` the context's.

  controller::Mode mode = controller::Mode::kManage;
  double qps = 0;
  int burst = 0;
  int workers = 0;
  Duration min_resync_period{};  // Zero: never.
  Duration watch_idle_timeout{};
  LeaderElectionOptions leader_election;
  std::optional<metrics::Address> metrics_address;  // Absent: serve nothing.

  std::vector<std::string> ignored_preflight_errors;
  std::optional<preflight::NodeSettings> node;  // Set by `preflight --node`.

  ExplainOptions explain;
};

}  // namespace kube::cli

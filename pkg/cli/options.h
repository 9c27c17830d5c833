#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kube/client/config.h"
#include "kube/metrics/listener.h"
#include "kube/util/clock.h"
#include "mode/mode.h"
#include "preflight/settings.h"

namespace deployment_controller::cli {

// Two programs read their command line with this package: deployment-controller and kubectl-deploy.
enum class Program { kDaemon, kPlugin };

enum class Command {
  kDaemon,    // deployment-controller without a subcommand.
  kOverview,  // The plugin without a subcommand, which prints its help.
  kPreflight,
  kExplain,
  kPromote,
  kAbort,
  kRetry,
  kHistory,
  kDashboard,
  kConvert,
  kCompletion,
  kVersion,
};

enum class Shell { kBash, kZsh };

// kubectl's flags that replace single settings of the kubeconfig. Holds a secret: never log it.
struct CredentialOptions {
  std::string token;
  std::string certificate_file;
  std::string key_file;
  std::string tls_server_name;
  std::string ca_file;
  bool insecure_skip_tls_verify = false;
  std::string as_user;
  std::string as_uid;
  std::vector<std::string> as_groups;
};

struct LeaderElectionOptions {
  bool enabled = false;  // Always false in shadow mode, whatever the flag says.
  kube::Duration lease_duration{};
  kube::Duration renew_deadline{};
  kube::Duration retry_period{};
  std::string ns;
  std::string name;
};

struct ExplainOptions {
  bool json = false;
  bool all_namespaces = false;
  std::string label_selector;
  bool watch = false;
  kube::Duration timeout{};  // Zero lets a watch go on for ever.
};

struct DashboardOptions {
  std::optional<uint16_t> port;  // If empty, the usual one, or any free one if that is taken.
  bool read_only = false;
};

struct ConvertOptions {
  std::vector<std::string> files;  // "-" stands for standard input.
  std::string checks_output;
};

// The command line, parsed and validated. The defaults are those of the flags, in flag_values.cc.
struct Options {
  Program program = Program::kDaemon;
  Command command = Command::kDaemon;
  bool help = false;  // When set, only `program` and `command` are filled in.
  bool json_logs = false;

  kube::client::ConfigOverrides connection;
  CredentialOptions credentials;
  // If empty, the daemon works in all namespaces, and a subcommand in the context's.
  std::string ns;

  Mode mode = Mode::kManage;
  double qps = 0;
  int burst = 0;
  int workers = 0;
  kube::Duration min_resync_period{};  // Zero turns resyncs off.
  kube::Duration watch_idle_timeout{};
  std::string checks_file;         // If empty, no check is defined.
  std::string notifications_file;  // If empty, no sink is defined.
  kube::Duration route_drain_time{};
  std::vector<std::string> copied_service_metadata;
  LeaderElectionOptions leader_election;
  std::optional<kube::metrics::Address> metrics_address;  // If empty, no port is opened.

  std::vector<std::string> ignored_preflight_errors;
  std::optional<preflight::NodeSettings> node;  // Set by `preflight --node`.
  bool leave = false;                           // Set by `preflight --leave`.

  // The Deployment that a subcommand is about. Without one, explain makes a list.
  std::string name;
  std::string group;                // Set by group/NAME, in place of `name`.
  std::optional<int64_t> revision;  // If set, a command or a watch refuses any other revision.
  std::optional<int64_t> step;      // If set, promote refuses any other step.
  ExplainOptions explain;
  DashboardOptions dashboard;
  ConvertOptions convert;
  bool promote_fully = false;
  Shell shell = Shell::kBash;  // The argument of `completion`.
};

}  // namespace deployment_controller::cli

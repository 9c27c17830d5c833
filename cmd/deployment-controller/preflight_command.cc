#include "cmd/deployment-controller/preflight_command.h"

#include <cstdlib>
#include <iostream>

#include "cli/version.h"
#include "kube/runtime/shutdown_signal.h"
#include "kube/util/text.h"
#include "preflight/cluster_checks.h"
#include "preflight/leave_check.h"
#include "preflight/local_checks.h"
#include "preflight/node_checks.h"

namespace deployment_controller {
namespace {

// Enough to finish creating the probe Deployment, and to delete it, on a slow apiserver.
constexpr std::chrono::seconds kPreflightGrace(25);

preflight::DaemonSettings SettingsToCheck(const cli::Options& options) {
  preflight::DaemonSettings settings{.mode = options.mode,
                                     .ns = options.ns,
                                     .metrics_address = options.metrics_address,
                                     .checks_file = options.checks_file,
                                     .notifications_file = options.notifications_file};
  if (const cli::LeaderElectionOptions& election = options.leader_election; election.enabled) {
    settings.lease = {.ns = election.ns, .name = election.name};
  }
  return settings;
}

void PrintProgress(const std::string& line) {
  std::cout << "[preflight] " << kube::Printable(line) << std::endl;
}

bool Passes(const cli::Options& options, const preflight::Runner& runner) {
  if (options.node) {
    return preflight::CheckNode(preflight::ThisHost(runner.stop), *options.node, runner,
                                PrintProgress);
  }
  const kube::Result<kube::client::Config> config = kube::client::LoadConfig(options.connection);
  return options.leave
             ? preflight::CheckLeave(config, options.ns, cli::UserAgent(), runner)
             : preflight::CheckCluster(config, SettingsToCheck(options), cli::UserAgent(), runner);
}

}  // namespace

int RunPreflight(const cli::Options& options) {
  const kube::runtime::ShutdownSignal shutdown(kPreflightGrace);
  const preflight::Runner runner{
      .ignored = options.ignored_preflight_errors,
      .report = [](preflight::Severity, const std::string& line) { std::cerr << line << '\n'; },
      .stop = shutdown.token()};

  if (Passes(options, runner)) {
    PrintProgress("Passed");
    return EXIT_SUCCESS;
  }
  PrintProgress(runner.stop.stop_requested()
                    ? "Interrupted"
                    : "Failed. To go on regardless, use --ignore-preflight-errors=Name,...");
  return EXIT_FAILURE;
}

kube::Result<void> RunStartChecks(const cli::Options& options, const kube::client::Config& config) {
  return preflight::CheckAtStart(config, SettingsToCheck(options),
                                 options.ignored_preflight_errors);
}

}  // namespace deployment_controller

#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>
#include "cli/options.h"
#include "commands/command_targets.h"
#include "commands/connection.h"
#include "kube/util/result.h"

namespace deployment_controller::commands {

// Enough to finish a request, and to withdraw a command from a slow apiserver.
inline constexpr std::chrono::seconds kWithdrawalGrace(20);

struct Receipt {
  std::vector<std::string> effects;  // One for each target, such as "web aborted at step 1 of 2".
  std::vector<std::string> warnings;
};

// Sends the command to what FindTargets has found for the Deployment `named`, or for a group. It
// returns once the daemon has acted. `stop` withdraws the command.
kube::Result<Receipt> Deliver(const Connection& connection, const std::vector<Target>& targets,
                              rollout::CanaryCommand::Verb verb, const std::string& named,
                              const std::stop_token& stop);

// promote, abort and retry. Succeeds once the daemon has acted and the Deployment's status shows
// it. From the moment that it writes, SIGINT and SIGTERM withdraw the command before they end the
// call.
kube::Result<void> GiveCommand(const Connection& connection, const cli::Options& options);

}  // namespace deployment_controller::commands

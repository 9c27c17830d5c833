#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>
#include "apps/replica_set.h"
#include "commands/connection.h"
#include "kube/util/result.h"
#include "rollout/records/canary_command.h"

namespace deployment_controller::commands {

// A release that a command acts on.
struct Target {
  std::string name;  // Of the Deployment.
  apps::ReplicaSet canary;
  rollout::CanaryRecord record;
  int64_t generation = 0;   // Of the Deployment.
  bool has_plan = false;    // An abort outlasts the plan's annotation.
  bool is_earlier = false;  // It is not the canary of the present template.
  std::string shown;        // The message of the Canary condition before the command.
};

// What the user has named.
struct Addressee {
  std::string name;
  std::string group;  // In place of `name`.
  std::optional<int64_t> revision;
};

// These refuse by the daemon's own rules, so that a command with nothing to act on writes nothing.
// The first leaves the Deployment's group aside.
kube::Result<Target> FindOwnTarget(const Connection& connection, const std::string& name,
                                   rollout::CanaryCommand::Verb verb, const std::stop_token& stop);
// There is at least one target, and there are several only in a group. The named one comes first.
kube::Result<std::vector<Target>> FindTargets(const Connection& connection,
                                              const Addressee& addressee,
                                              rollout::CanaryCommand::Verb verb);

}  // namespace deployment_controller::commands

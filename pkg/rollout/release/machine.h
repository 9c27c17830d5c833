#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "apps/job.h"
#include "rollout/model/check_findings.h"
#include "rollout/model/group.h"
#include "rollout/records/canary_command.h"
#include "rollout/records/canary_plan.h"
#include "rollout/records/canary_record.h"
#include "rollout/records/event.h"

namespace deployment_controller::rollout {

// The machine that moves a release through its stages. docs/maintainers/mechanisms.md draws it.
// It sees no ReplicaSet, pod or route, but only what was observed about them.

struct Observation {
  // Outside a pause, the pods of a canary that the template has left are going anyway.
  bool KeepsPods() const { return has_template || (stands_still && has_replicas); }

  // About the Deployment.
  bool stands_still = false;  // It is paused, or can get no ReplicaSet.
  int64_t replicas = 0;
  std::optional<std::chrono::seconds> deadline;
  bool inherited = false;  // The plan is its Namespace's.
  std::string problem;     // Why the plan cannot be followed, or an empty text.

  // About the release's own ReplicaSet.
  std::string name;
  bool has_template = true;  // If not, the template has moved on, and no step is taken.
  bool has_replicas = false;
  bool serves = false;    // It has an available pod.
  bool complete = false;  // It has every replica, even if that is none, and all are available.
  bool good = false;      // It is the last good revision.
  bool dropped = false;   // It has stopped being good, and on-failure prefers an earlier revision.
  std::optional<Exemption> exemption;

  // About the version beside it. The name is empty if there is none.
  std::string stable;
  bool stable_is_down = false;

  // About the present step.
  bool has_sizes = false;      // The ReplicaSets, and the route, are as the step asks.
  bool is_up = false;          // The canary has the step's number of available pods.
  bool lacks_weights = false;  // The plan has a route, which does not have our weights.

  // It has the default values for a Deployment without a group.
  GroupView group;

  // What may end the step.
  std::optional<CanaryCommand::Verb> command;  // command_rules.h has accepted it.
  bool command_is_to_group = false;
  std::string user;      // Who has given it, if that is known.
  std::string crash;     // A sentence, if the canary crashes and stable does not.
  bool overdue = false;  // The progress deadline has passed.
  std::optional<CheckFindings::Verdict> verdict;  // It is empty where nothing is checked.
  std::string summary;                            // What the checks have found, or still lack.

  // About the Job that the step waits for.
  apps::Job::State test = apps::Job::State::kUnfinished;
  std::string test_finding;  // A sentence, for an abort.
};

struct Transition {
  CanaryRecord record;
  std::vector<Event> events;
  // A string literal that completes the word "because".
  std::string_view reason = "a restart must find the plan where it stands";
};

// `plan` is empty if the Deployment has none, or if it cannot be read.
Transition Next(const CanaryRecord& record, const CanaryPlan& plan, const Observation& seen,
                kube::WallTime now);

}  // namespace deployment_controller::rollout

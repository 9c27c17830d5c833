#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/util/clock.h"
#include "rollout/plan.h"
#include "rollout/rollout.h"

// The planner is pure: the same snapshot and time give the same plan. It guarantees that no step
//  - takes the sizes above replicas + maxSurge,
//  - advances a rollout by cutting available pods below replicas - maxUnavailable,
//  - starts one version beside another under Recreate, or
//  - creates a second ReplicaSet for a template.
namespace deployment_controller::rollout {

// The next batch. Take it, fold the replies into the snapshot, and ask again until it is empty.
Plan PlanNext(const Rollout& rollout, kube::WallTime now);

// The part of the plan that is safe beside another Deployment controller: on-failure: undo.
Plan PlanAsObserver(const Rollout& rollout);

// The Deployment or ReplicaSet that could not be decoded, if any. Nothing may be written then.
std::optional<std::string> Undecodable(const Snapshot& snapshot);

// The Warnings that hold for as long as the Deployment stays as it is. Each is to be sent once.
std::vector<Notice> StandingWarnings(const Rollout& rollout);

}  // namespace deployment_controller::rollout

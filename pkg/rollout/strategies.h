#pragma once

#include "kube/util/clock.h"
#include "rollout/plan.h"
#include "rollout/rollout.h"

// Each moves the replicas to `target`, away from all other ReplicaSets, by one batch of steps.
// A null `target` is the ReplicaSet of the present template, yet to be created.
namespace deployment_controller::rollout {

Plan RollingUpdate(const Rollout& rollout, const apps::ReplicaSet* target, kube::WallTime now);
Plan Recreate(const Rollout& rollout, const apps::ReplicaSet* target, kube::WallTime now);

}  // namespace deployment_controller::rollout

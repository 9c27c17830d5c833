#pragma once

#include "rollout/plan.h"
#include "rollout/rollout.h"

// Following a change of spec.replicas, without advancing the rollout.
namespace deployment_controller::rollout {

// Whether a ReplicaSet was last sized for another spec.replicas.
bool SizedForOtherReplicas(const apps::ReplicaSet& replica_set, const Rollout& rollout);

// Whether an active one was.
bool IsScalingEvent(const Rollout& rollout);

// When none is active, `preferred` gets the replicas or, if that is null, the newest.
Steps Scale(const Rollout& rollout, const apps::ReplicaSet* preferred);

}  // namespace deployment_controller::rollout

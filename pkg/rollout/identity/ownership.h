#pragma once

#include "rollout/model/plan.h"
#include "rollout/model/rollout.h"
#include "rollout/model/snapshot.h"

namespace deployment_controller::rollout {

// The ReplicaSets that the Deployment both owns and selects, oldest first.
ReplicaSets ClaimedIn(const Snapshot& snapshot);
// The one with the highest revision, or null.
const apps::ReplicaSet* LatestOf(const ReplicaSets& claimed);

// Adopts the orphans that the selector matches, and releases the ReplicaSets that it no longer
// matches.
Steps Claim(const Snapshot& snapshot);

}  // namespace deployment_controller::rollout

#pragma once

#include "rollout/plan.h"
#include "rollout/snapshot.h"

namespace deployment_controller::rollout {

// Adopts the orphans that the selector matches, and releases the ReplicaSets that it no longer
// matches.
Steps Claim(const Snapshot& snapshot);

}  // namespace deployment_controller::rollout

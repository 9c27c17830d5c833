#pragma once

#include <cstdint>
#include <string>

#include "kube/util/clock.h"
#include "rollout/plan.h"
#include "rollout/rollout.h"

// How far a ReplicaSet may grow. Every growth passes through here, whichever rule wants it.
namespace deployment_controller::rollout {

// The replicas that the surge ceiling leaves free. May be negative.
int64_t SurgeRoom(const Rollout& rollout);

// Under Recreate, what `target` must wait for while another version may have pods; else empty.
// `target` is null for a ReplicaSet that is yet to be created.
Plan WaitForOtherVersions(const Rollout& rollout, const apps::ReplicaSet* target,
                          kube::WallTime now);

// Cuts each growth in `steps` down to the room there is, and drops writes left with no effect.
// Where pods decide about the room, it has them listed first: a cache may not know of them yet.
// Likewise, a create first has the ReplicaSets read that may stand for its template.
Plan LimitGrowth(const Rollout& rollout, Steps steps, kube::WallTime now);

}  // namespace deployment_controller::rollout

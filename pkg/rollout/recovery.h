#pragma once

#include <optional>
#include <string_view>

#include "rollout/plan.h"
#include "rollout/rollout.h"

// The on-failure annotation. Without it, everything here is null or empty.
namespace deployment_controller::rollout {

// The ReplicaSet of the latest revision that completed with at least one replica.
const apps::ReplicaSet* LastGood(const Rollout& rollout);

// That ReplicaSet, while it takes the place of a rollout that has failed.
const apps::ReplicaSet* RestoreTarget(const Rollout& rollout);

// Under `restore`, gives a change of replicas to the last good revision for as long as the new one
// has no available pod.
Steps ScaleLastGood(const Rollout& rollout);

// Under `undo`, the rollback that a failed rollout is due.
Steps UndoFailure(const Rollout& rollout);

// The Warning for a failed rollout with nothing to return to.
std::optional<Notice> NoGoodRevision(const Rollout& rollout);

}  // namespace deployment_controller::rollout

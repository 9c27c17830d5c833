#pragma once

#include "rollout/model/plan.h"
#include "rollout/model/rollout.h"

namespace deployment_controller::rollout {

// Deletes the empty old ReplicaSets that revisionHistoryLimit has no place for.
Steps CleanHistory(const Rollout& rollout);

}  // namespace deployment_controller::rollout

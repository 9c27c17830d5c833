#pragma once

#include <optional>
#include <string_view>
#include "apps/deployment.h"

namespace deployment_controller::rollout {

// The reasons of the condition deployment-controller.io/Canary.
enum class CanaryState {
  kAdvancing,  // It moves to a step's sizes, finishes, or has a plan that cannot be followed.
  kBaking,
  kAwaitingPromotion,
  kAwaitingEvidence,  // The hold is over, and the checks cannot decide yet.
  kAwaitingGroup,     // It would pass its step, but another member of its group is not ready to.
  kTesting,           // The Job of the step has not ended.
  kAborted,
};

// What the stored condition says, if there is one.
std::optional<CanaryState> StoredCanaryState(const apps::Deployment& deployment);

// The reason of the condition.
std::string_view ToString(CanaryState state);

}  // namespace deployment_controller::rollout

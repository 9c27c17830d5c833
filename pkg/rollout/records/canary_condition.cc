#include "rollout/records/canary_condition.h"

#include <algorithm>
#include "rollout/records/conditions.h"

namespace deployment_controller::rollout {
namespace {

constexpr std::string_view kCanaryStateNames[] = {
    "Advancing", "Baking", "AwaitingPromotion", "AwaitingEvidence", "AwaitingGroup",
    "Testing",   "Aborted"};

}  // namespace

std::optional<CanaryState> StoredCanaryState(const apps::Deployment& deployment) {
  const apps::Condition* stored = FindCondition(deployment.status.conditions, kCanary);
  if (stored == nullptr) return std::nullopt;
  const auto* name = std::ranges::find(kCanaryStateNames, stored->reason);
  if (name == std::end(kCanaryStateNames)) return CanaryState::kAdvancing;
  return static_cast<CanaryState>(name - kCanaryStateNames);
}

std::string_view ToString(CanaryState state) {
  return kCanaryStateNames[static_cast<size_t>(state)];
}

}  // namespace deployment_controller::rollout

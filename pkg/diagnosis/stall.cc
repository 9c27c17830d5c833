#include "diagnosis/stall.h"

#include <algorithm>

#include "rollout/conditions.h"

namespace deployment_controller::diagnosis {

std::optional<Stall> StoredStall(const apps::Deployment& deployment) {
  const apps::Condition* stalled = FindCondition(deployment.status.conditions, rollout::kStalled);
  if (stalled == nullptr) return std::nullopt;
  const auto* name = std::ranges::find(kReasonNames, stalled->reason);
  if (name == std::end(kReasonNames)) return std::nullopt;
  return Stall{static_cast<Reason>(name - kReasonNames), stalled->message,
               rollout::QuotedPullError(*stalled)};
}

void RecordStall(const std::optional<Stall>& stall, apps::Timestamp now,
                 apps::Conditions& conditions) {
  if (!stall) return rollout::RemoveCondition(conditions, rollout::kStalled);
  rollout::KeepConditionCurrent(
      conditions, rollout::MakeCondition(rollout::kStalled, "True", ToString(stall->reason),
                                         stall->message, now));
}

}  // namespace deployment_controller::diagnosis

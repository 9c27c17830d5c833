#include "controller/stall.h"

#include "rollout/conditions.h"

namespace deployment_controller::controller {

std::optional<diagnosis::Stall> StoredStall(const apps::Deployment& deployment) {
  const apps::Condition* stalled = FindCondition(deployment.status.conditions, rollout::kStalled);
  if (stalled == nullptr) return std::nullopt;
  return diagnosis::Stall{stalled->reason, stalled->message};
}

diagnosis::Diagnosis DiagnoseRollout(const rollout::Rollout& rollout, apps::Timestamp now,
                                     const diagnosis::Stall* previous) {
  if (rollout.deployment.deleting) return {};
  diagnosis::Evidence evidence{
      .deadline = rollout.deployment.deadline,
      .reported = previous != nullptr ? *previous : StoredStall(rollout.deployment)};
  if (const auto& refusal = rollout.snapshot.hints.refusal) {
    evidence.refused_write = refusal->message;
  }
  // The present template first, then the others from the newest.
  if (rollout.current != nullptr) evidence.replica_sets.push_back(rollout.current);
  const rollout::ReplicaSets old = rollout.Except(rollout.current);
  evidence.replica_sets.insert(evidence.replica_sets.end(), old.rbegin(), old.rend());
  for (const auto& pod : rollout.snapshot.pods) evidence.pods.push_back(pod.get());
  return diagnosis::Diagnose(evidence, now);
}

void RecordStall(const std::optional<diagnosis::Stall>& stall, apps::Timestamp now,
                 apps::Conditions& conditions) {
  if (!stall) return rollout::RemoveCondition(conditions, rollout::kStalled);
  rollout::KeepConditionCurrent(
      conditions,
      rollout::MakeCondition(rollout::kStalled, "True", stall->reason, stall->message, now));
}

}  // namespace deployment_controller::controller

#include "rollout/records/conditions.h"

namespace deployment_controller::rollout {

apps::Condition MakeCondition(std::string_view type, std::string_view status,
                              std::string_view reason, std::string message, apps::Timestamp now) {
  return {
      std::string(type), std::string(status), std::string(reason), std::move(message), now, now};
}

apps::Condition Availability(bool enough, apps::Timestamp now) {
  return enough ? MakeCondition(kAvailable, "True", "MinimumReplicasAvailable",
                                "Deployment has minimum availability.", now)
                : MakeCondition(kAvailable, "False", "MinimumReplicasUnavailable",
                                "Deployment does not have minimum availability.", now);
}

void RenewCondition(apps::Conditions& conditions, apps::Condition condition) {
  const apps::Condition* before = FindCondition(conditions, condition.type);
  if (before != nullptr && before->status == condition.status) {
    condition.transitioned = before->transitioned;
  }
  RemoveCondition(conditions, condition.type);
  conditions.push_back(std::move(condition));
}

void SetCondition(apps::Conditions& conditions, apps::Condition condition) {
  const apps::Condition* before = FindCondition(conditions, condition.type);
  if (before == nullptr || before->status != condition.status ||
      before->reason != condition.reason) {
    RenewCondition(conditions, std::move(condition));
  }
}

void KeepConditionCurrent(apps::Conditions& conditions, apps::Condition condition) {
  const apps::Condition* before = FindCondition(conditions, condition.type);
  if (before != nullptr && before->message != condition.message) {
    RenewCondition(conditions, std::move(condition));
  } else {
    SetCondition(conditions, std::move(condition));
  }
}

void RemoveCondition(apps::Conditions& conditions, std::string_view type) {
  std::erase_if(conditions, [&](const apps::Condition& each) { return each.type == type; });
}

const apps::Condition* StoredProgressing(const apps::Deployment& deployment) {
  return FindCondition(deployment.status.conditions, kProgressing);
}

bool CreateIsRefused(const apps::Deployment& deployment) {
  const apps::Condition* progressing = StoredProgressing(deployment);
  return progressing != nullptr && progressing->reason == kReplicaSetCreateError;
}

}  // namespace deployment_controller::rollout

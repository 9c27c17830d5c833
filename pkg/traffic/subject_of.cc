#include "traffic/subject_of.h"

#include <optional>

#include "rollout/traffic/route_needs.h"

namespace deployment_controller::traffic {

Subject SubjectOf(const rollout::Rollout& rollout) {
  const apps::Deployment& deployment = rollout.deployment;
  Subject subject{.ns = deployment.id.ns,
                  .name = deployment.id.name,
                  .selector = deployment.selector.match_labels};
  if (rollout.policy.follows_plans) subject.named = RoutesOf(rollout);
  if (const std::optional<rollout::Setting>& testers = rollout.policy.testers) {
    if (const auto header = rollout::ParseTesters(testers->value)) subject.testers = *header;
  }
  for (const Ptr<apps::ReplicaSet>& each : rollout.snapshot.replica_sets) {
    if (each->owner == deployment.id.uid) subject.replica_sets.push_back(each);
  }
  if (rollout.canary.Applies() && rollout.canary.stable != nullptr)
    subject.stable = rollout.canary.stable->id.name;
  if (rollout.current != nullptr) subject.canary = rollout.current->id.name;
  return subject;
}

}  // namespace deployment_controller::traffic

#include "rollout/status/status.h"

#include <algorithm>

#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/revisions/completion.h"
#include "rollout/status/progress.h"
#include "rollout/status/progress_record.h"

namespace deployment_controller::rollout {
namespace {

void CopyReplicaFailure(const Rollout& rollout, apps::Conditions& conditions) {
  ReplicaSets sources = rollout.Except(rollout.current);
  if (rollout.current != nullptr) sources.insert(sources.begin(), rollout.current);
  for (const apps::ReplicaSet* source : sources) {
    if (const auto* failure = FindCondition(source->status.conditions, kReplicaFailure)) {
      SetCondition(conditions, *failure);
      return;
    }
  }
  RemoveCondition(conditions, kReplicaFailure);
}

// Ignores the times and the order, which change with every bit of progress.
bool SayTheSame(const apps::Conditions& before, const apps::Conditions& after) {
  return std::is_permutation(before.begin(), before.end(), after.begin(), after.end(),
                             [](const apps::Condition& a, const apps::Condition& b) {
                               return a.type == b.type && a.status == b.status &&
                                      a.reason == b.reason && a.message == b.message;
                             });
}

// A pass may renew Progressing for what it has just done, such as starting pods after a long drain.
// A later pass would not know of that, whereas it would see better counts again.
bool RenewsForWriteOfThisPass(const Rollout& rollout, const apps::DeploymentStatus& wanted) {
  const PassFacts& facts = rollout.snapshot.facts;
  if (!facts.created_current && !facts.grew) return false;
  const apps::Deployment& deployment = rollout.deployment;
  const apps::Condition* before = FindCondition(deployment.status.conditions, kProgressing);
  const apps::Condition* after = FindCondition(wanted.conditions, kProgressing);
  return before != nullptr && after != nullptr && before->updated != after->updated &&
         !CountsImproved(deployment, wanted.counts);
}

}  // namespace

StatusUpdate ComputeStatus(const Rollout& rollout, const Goal& goal, apps::Timestamp now) {
  const apps::Deployment& deployment = rollout.deployment;
  StatusUpdate update{deployment.status};
  apps::DeploymentStatus& status = update.status;
  status.observed_generation = deployment.generation;
  const Config& config = rollout.snapshot.config;
  if (config.applied && config.mark != deployment.annotations.Get(kObservedConfig))
    update.observed_config = config.mark;
  if (deployment.selector.empty()) return update;

  if (rollout.current != nullptr) {
    const std::string_view revision = rollout.current->annotations.Get(kRevision);
    if (revision != deployment.annotations.Get(kRevision)) update.revision = revision;
  }
  status.counts = CountReplicas(rollout);
  status.collision_count = std::max(status.collision_count, rollout.snapshot.facts.collision_count);
  SetCondition(status.conditions, Availability(status.counts.available >= rollout.Floor(), now));
  update.recheck_at = UpdateProgressing(rollout, goal, now, status);
  update.has_fleeting_renewal = RenewsForWriteOfThisPass(rollout, status);
  if (!deployment.paused && !deployment.deleting) CopyReplicaFailure(rollout, status.conditions);
  return update;
}

StatusChange CompareWithStored(const StatusUpdate& update, const apps::Deployment& deployment) {
  const apps::DeploymentStatus& stored = deployment.status;
  const apps::DeploymentStatus& wanted = update.status;
  if (update.observed_config) return StatusChange::kSignificant;
  if (!update.revision && wanted == stored) return StatusChange::kNone;

  const bool significant =
      update.revision || wanted.observed_generation != stored.observed_generation ||
      wanted.collision_count != stored.collision_count ||
      !SayTheSame(stored.conditions, wanted.conditions) || update.has_fleeting_renewal ||
      IsComplete(deployment, wanted) != IsComplete(deployment, stored);
  return significant ? StatusChange::kSignificant : StatusChange::kCountsOnly;
}

}  // namespace deployment_controller::rollout

#include "rollout/revisions/completion.h"

namespace deployment_controller::rollout {
namespace {

bool AllServing(const apps::DeploymentCounts& counts, int64_t desired) {
  return counts.replicas == desired && counts.updated == desired && counts.available == desired;
}

// terminatingReplicas is behind a feature gate of the apiserver. We report it only where the server
// already shows it, and so need no gate of our own.
std::optional<int32_t> CountTerminating(const Rollout& rollout) {
  bool served = rollout.deployment.status.counts.terminating.has_value();
  int64_t sum = 0;
  for (const apps::ReplicaSet* each : rollout.all) {
    if (!each->status.terminating && each->status.observed_generation != 0) return std::nullopt;
    served = served || each->status.terminating;
    sum += each->status.terminating.value_or(0);
  }
  return served ? std::optional(ToCount(sum)) : std::nullopt;
}

// While we yield or observe, no plan applies. But a canary that is left with the only replica has
// completed no rollout, and that holds for one whose first step has not begun too.
bool HasStepsLeft(const Rollout& rollout) {
  const std::optional<CanaryRecord> record = LatestRecordOf(*rollout.current);
  if (!record || record->stage == Stage::kDone) return false;
  if (IsUnreleased(*rollout.current)) return true;
  return record->standing == Standing::kUntried && !rollout.policy.follows_plans &&
         PolicyOf(rollout.deployment, rollout.snapshot.ns.get()).plan;
}

}  // namespace

bool IsObserved(const apps::Deployment& deployment) {
  return deployment.status.observed_generation >= deployment.generation;
}

bool IsComplete(const apps::Deployment& deployment, const apps::DeploymentStatus& status) {
  return status.observed_generation >= deployment.generation &&
         AllServing(status.counts, deployment.replicas);
}

apps::DeploymentCounts CountReplicas(const Rollout& rollout) {
  int64_t replicas = 0;
  int64_t ready = 0;
  int64_t available = 0;
  for (const apps::ReplicaSet* each : rollout.all) {
    replicas += each->status.replicas;
    ready += each->status.ready;
    available += each->status.available;
  }
  apps::DeploymentCounts counts{
      .replicas = ToCount(replicas),
      .updated = rollout.current != nullptr ? rollout.current->status.replicas : 0,
      .ready = ToCount(ready),
      .available = ToCount(available),
      .unavailable = ToCount(rollout.TotalSize() - available),
      .terminating = CountTerminating(rollout)};
  // With one replica, the counts would read as finished whenever the stable pod is gone for a
  // moment, and a pipeline would go on past a closed gate. kubectl also takes more pods than
  // replicas for finished, as there are just after a scale-down.
  const bool reads_as_finished = counts.updated >= rollout.desired &&
                                 counts.updated == counts.replicas &&
                                 counts.available >= counts.updated;
  if (rollout.canary.HoldsBack() && rollout.desired > 0 && reads_as_finished) {
    counts.updated = ToCount(rollout.desired - 1);
  }
  return counts;
}

bool CurrentIsComplete(const Rollout& rollout) {
  return rollout.current != nullptr && !rollout.canary.HoldsBack() &&
         AllServing(CountReplicas(rollout), rollout.desired);
}

bool CurrentIsGood(const Rollout& rollout) {
  return rollout.desired > 0 && CurrentIsComplete(rollout) && !HasStepsLeft(rollout);
}

}  // namespace deployment_controller::rollout

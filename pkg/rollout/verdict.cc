#include "rollout/verdict.h"

#include "rollout/annotations.h"
#include "rollout/conditions.h"

namespace deployment_controller::rollout {
namespace {

bool AllServing(const apps::DeploymentCounts& counts, int64_t desired) {
  return counts.replicas == desired && counts.updated == desired && counts.available == desired;
}

// The field is behind a feature gate. Reporting it only where the server shows it needs no gate.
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

}  // namespace

const apps::Condition* StoredVerdict(const apps::Deployment& deployment) {
  return FindCondition(deployment.status.conditions, kProgressing);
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
  return {.replicas = ToCount(replicas),
          .updated = rollout.current != nullptr ? rollout.current->status.replicas : 0,
          .ready = ToCount(ready),
          .available = ToCount(available),
          .unavailable = ToCount(rollout.TotalSize() - available),
          .terminating = CountTerminating(rollout)};
}

bool CurrentIsGood(const Rollout& rollout) {
  return rollout.desired > 0 && AllServing(CountReplicas(rollout), rollout.desired);
}

bool TemplateChanged(const Rollout& rollout) {
  const apps::Deployment& deployment = rollout.deployment;
  const auto& judged = rollout.snapshot.hints.judged_template;
  if (deployment.status.observed_generation >= deployment.generation) return false;
  if (judged && *judged != deployment.digest) return true;
  // With no ReplicaSet to go by and no hint, a needless restart does less harm than a stale
  // verdict.
  if (rollout.current == nullptr) return !judged;

  // The revision is written together with the verdict, so an older one gives the change away.
  const apps::Condition* verdict = StoredVerdict(deployment);
  const std::string_view named = verdict != nullptr ? NamedReplicaSet(*verdict) : "";
  if (named == rollout.current->id.name) return false;
  // Unless its template has no ReplicaSet, or no longer: then the present one may have that number.
  const bool about_a_template = verdict != nullptr && verdict->status != "Unknown";
  if (!judged && about_a_template && rollout.Claimed(named) == nullptr) return true;
  return (verdict != nullptr && verdict->reason == kTimedOut) ||
         RevisionOf(*rollout.current) < rollout.NextRevision() ||
         rollout.current->annotations.Get(kRevision) != deployment.annotations.Get(kRevision);
}

bool TemplateTimedOut(const Rollout& rollout) {
  const apps::Condition* verdict = StoredVerdict(rollout.deployment);
  if (verdict == nullptr || verdict->reason != kTimedOut || TemplateChanged(rollout)) return false;
  // The built-in controller carries a timeout over to the next template.
  const apps::ReplicaSet* named = rollout.Claimed(NamedReplicaSet(*verdict));
  return named == nullptr || named == rollout.current;
}

}  // namespace deployment_controller::rollout

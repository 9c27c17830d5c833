#include "explain/explanation.h"

#include <algorithm>

#include "controller/stall.h"
#include "rollout/annotations.h"
#include "rollout/conditions.h"
#include "rollout/planner.h"
#include "rollout/recovery.h"
#include "rollout/status.h"
#include "rollout/verdict.h"

namespace deployment_controller::explain {
namespace {

// Only the controller that was refused knows of it, so this goes by what it wrote down.
std::optional<rollout::Refusal> RecordedRefusal(const apps::Deployment& deployment) {
  const apps::Condition* verdict = rollout::StoredVerdict(deployment);
  if (verdict != nullptr && verdict->reason == rollout::kReplicaSetCreateError) {
    return rollout::Refusal{true, verdict->message};
  }
  const std::optional<diagnosis::Stall> stall = controller::StoredStall(deployment);
  if (stall && stall->reason == "WriteRefused") return rollout::Refusal{false, stall->message};
  return std::nullopt;
}

std::vector<Revision> RevisionsOf(const rollout::Rollout& rollout) {
  rollout::ReplicaSets latest_first(rollout.all.rbegin(), rollout.all.rend());
  std::stable_sort(latest_first.begin(), latest_first.end(), [](const auto* a, const auto* b) {
    return rollout::RevisionOf(*a) > rollout::RevisionOf(*b);
  });
  const apps::ReplicaSet* last_good = rollout::LastGood(rollout);
  std::vector<Revision> revisions;
  for (const apps::ReplicaSet* each : latest_first) {
    revisions.push_back(
        {.revision = std::string(each->annotations.Get(rollout::kRevision)),
         .replica_set = each->id.name,
         .size = each->size,
         .available = each->status.available,
         .images = apps::ImagesOf(rollout.snapshot.facts.stored_templates.at(each->id.name)),
         .current = each == rollout.current,
         .last_good = each == last_good});
  }
  return revisions;
}

State StateOf(const rollout::Rollout& rollout, const apps::DeploymentStatus& status, bool stalled) {
  if (rollout.deployment.deleting) return State::kDeleting;
  if (stalled) return State::kStalled;
  const bool complete =
      rollout::IsComplete(rollout.deployment, status) &&
      rollout.deployment.status.observed_generation >= rollout.deployment.generation;
  if (complete && rollout.current != nullptr) return State::kComplete;
  if (rollout::TemplateTimedOut(rollout)) return State::kFailed;
  return rollout.deployment.paused ? State::kPaused : State::kProgressing;
}

}  // namespace

Explanation Explain(rollout::Snapshot snapshot, kube::WallTime now) {
  snapshot.facts.deployment_is_live = true;
  snapshot.facts.pods_are_live = true;
  snapshot.facts.templates_compared = true;
  snapshot.hints.refusal = RecordedRefusal(*snapshot.deployment);

  const rollout::Rollout rollout(snapshot);
  const apps::Deployment& deployment = rollout.deployment;
  const apps::Timestamp second = kube::api::ToTimestamp(now);
  const rollout::StatusUpdate update = rollout::ComputeStatus(rollout, second);
  rollout::Plan plan = rollout::PlanNext(rollout, now);

  Explanation explanation{
      .ns = deployment.id.ns,
      .name = deployment.id.name,
      .stall = controller::DiagnoseRollout(rollout, second).stall,
      .observed = deployment.status.observed_generation >= deployment.generation,
      .recreate = deployment.recreate,
      .desired = rollout.desired,
      .updated = update.status.counts.updated,
      .available = update.status.counts.available,
      .requested = rollout.TotalSize(),
      .max_surge = rollout.max_surge,
      .max_unavailable = rollout.max_unavailable,
      .revisions = RevisionsOf(rollout)};
  explanation.state = StateOf(rollout, update.status, explanation.stall.has_value());
  if (const apps::Condition* verdict = rollout::StoredVerdict(deployment)) {
    explanation.progress_reason = verdict->reason;
  }
  if (update.recheck_at) explanation.deadline_in = *update.recheck_at - second;
  for (const rollout::Step& step : plan.steps) {
    explanation.next.push_back({rollout::Describe(step.action), std::string(step.reason)});
  }
  if (plan.steps.empty()) explanation.waiting_for = std::move(plan.waiting_for);
  for (rollout::Notice& notice : rollout::StandingWarnings(rollout)) {
    explanation.warnings.push_back(std::move(notice.message));
  }
  return explanation;
}

}  // namespace deployment_controller::explain

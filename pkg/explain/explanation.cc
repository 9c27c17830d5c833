#include "explain/explanation.h"

#include <algorithm>

#include "rollout/annotations.h"
#include "rollout/completion.h"
#include "rollout/conditions.h"
#include "rollout/phase.h"
#include "rollout/planner.h"
#include "rollout/recovery.h"
#include "rollout/status.h"
#include "rollout/stored_progress.h"
#include "rollout/warnings.h"

namespace deployment_controller::explain {
namespace {

// Only the daemon sees its writes fail, so we go by the conditions that it has stored.
std::optional<rollout::FailedWrite> StoredFailedWrite(const apps::Deployment& deployment) {
  const apps::Condition* progressing = rollout::StoredProgressing(deployment);
  if (progressing != nullptr && progressing->reason == rollout::kReplicaSetCreateError) {
    return rollout::FailedWrite{true, progressing->message};
  }
  const std::optional<diagnosis::Stall> stall = diagnosis::StoredStall(deployment);
  if (stall && stall->reason == diagnosis::Reason::kWriteRefused)
    return rollout::FailedWrite{false, stall->message};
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

State StateOf(const rollout::Rollout& rollout, bool stalled) {
  if (rollout.deployment.deleting) return State::kDeleting;
  if (stalled) return State::kStalled;
  switch (rollout::PhaseOf(rollout)) {
    case rollout::Phase::kComplete:
      return State::kComplete;
    case rollout::Phase::kFailed:
      return State::kFailed;
    case rollout::Phase::kPaused:
      return State::kPaused;
    default:
      return State::kProgressing;
  }
}

}  // namespace

Explanation Explain(rollout::Snapshot snapshot, kube::WallTime now) {
  snapshot.hints.failed_write = StoredFailedWrite(*snapshot.deployment);
  const rollout::Rollout rollout(snapshot);
  const apps::Deployment& deployment = rollout.deployment;
  const apps::Timestamp second = kube::api::ToTimestamp(now);
  const rollout::Goal goal = rollout::GoalOf(rollout);
  const rollout::StatusUpdate update = rollout::ComputeStatus(rollout, goal, second);
  const rollout::Plan plan = rollout::PlanNext(rollout, goal, now);

  Explanation explanation{
      .ns = deployment.id.ns,
      .name = deployment.id.name,
      .stall = diagnosis::Diagnose(rollout, diagnosis::StoredStall(deployment), second).stall,
      .observed = rollout::IsObserved(deployment),
      .recreate = deployment.recreate,
      .desired = rollout.desired,
      .updated = update.status.counts.updated,
      .available = update.status.counts.available,
      .requested = rollout.TotalSize(),
      .max_surge = rollout.max_surge,
      .max_unavailable = rollout.max_unavailable,
      .revisions = RevisionsOf(rollout)};
  explanation.state = StateOf(rollout, explanation.stall.has_value());
  if (const apps::Condition* progressing = rollout::StoredProgressing(deployment)) {
    explanation.progress_reason = progressing->reason;
  }
  if (update.recheck_at) explanation.deadline_in = *update.recheck_at - second;
  for (const rollout::Step& step : plan.steps) {
    explanation.next.push_back({rollout::Describe(step.action), std::string(step.reason)});
  }
  if (plan.steps.empty() && plan.wait) explanation.waiting_for = rollout::Describe(*plan.wait);
  for (rollout::Event& event : rollout::StandingWarnings(rollout)) {
    explanation.warnings.push_back(std::move(event.message));
  }
  return explanation;
}

}  // namespace deployment_controller::explain

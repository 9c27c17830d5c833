#include "controller/pass/status_writer.h"

#include "controller/pass/diagnose.h"
#include "controller/pass/own_conditions.h"
#include "controller/pass/telling.h"
#include "kube/util/text.h"
#include "rollout/planner/choose_goal.h"
#include "rollout/release/canary_checks.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/status/canary_status.h"
#include "rollout/status/progress_record.h"
#include "rollout/status/status.h"

namespace deployment_controller::controller {
namespace {

// Each step of a rollout moves the counts several times in quick succession. A status in which only
// they have changed is written once they have stood still, or have waited long enough.
constexpr std::chrono::milliseconds kCountsStandStillFor(750);
constexpr std::chrono::seconds kLongestWaitOfCounts(2);

// The status without our own conditions, and when its deadline passes.
rollout::StatusUpdate KubernetesStatus(const Pass& pass, const rollout::Rollout& rollout,
                                       apps::Timestamp now) {
  if (pass.write_policy.plans_rollouts)
    return rollout::ComputeStatus(rollout, GoalOf(rollout), now);
  const auto& record = pass.snapshot.hints.progress;
  return {.status = rollout.deployment.status,
          .recheck_at = record ? OwnDeadline(rollout, *record) : std::nullopt};
}

std::unique_ptr<const RunningPlan> RunningPlanOf(const rollout::Rollout& rollout) {
  const rollout::Canary& canary = rollout.canary;
  if (!canary.record || !canary.IsUnderWay()) return nullptr;
  const std::optional<rollout::CanaryState> state = CanaryStateOf(rollout);
  RunningPlan plan{canary.record->place.step, canary.record->steps};
  if (state == rollout::CanaryState::kAwaitingPromotion) plan.gate = canary.record->held;
  return std::make_unique<const RunningPlan>(plan);
}

void FollowChecks(Pass& pass, const rollout::Rollout& rollout) {
  if (pass.checks == nullptr) return;
  std::optional<rollout::CheckRequest> request = CheckRequestOf(rollout);
  if (!std::exchange(pass.memory.checking, request.has_value()) && !request) return;
  pass.checks->Follow(rollout.deployment.id.Key(), std::move(request));
}

void NoteStatusFailure(Pass& pass, const kube::Error& error) {
  if (error.code == kube::ErrorCode::kCancelled) return;
  const Failure failure = Classify(error);
  Attempt& attempt = pass.attempt;
  attempt.status_works = failure == Failure::kConflict;
  const bool announced = pass.memory.backoff && !pass.memory.backoff->status_works;
  if (failure == Failure::kRefused && !announced) {
    pass.events.push_back(
        {"WriteRefused", "Failed to update the status: " + kube::Printable(error.message)});
  }
  if (!attempt.error || Classify(*attempt.error) == Failure::kConflict) {
    attempt.error = error.Wrap("update the status");
  }
}

kube::Duration TimeUntilCountsAreDue(Pass& pass, const apps::DeploymentCounts& counts) {
  const kube::SteadyTime now = pass.clock.Steady();
  std::unique_ptr<UnwrittenCounts>& unwritten = pass.memory.unwritten_counts;
  if (!unwritten) unwritten = std::make_unique<UnwrittenCounts>(UnwrittenCounts{counts, now, now});
  if (std::exchange(unwritten->counts, counts) != counts) unwritten->last_changed = now;
  return std::min(unwritten->last_changed + kCountsStandStillFor,
                  unwritten->first_changed + kLongestWaitOfCounts) -
         now;
}

// Returns whether the server now has this status, or would if we wrote. A write replaces the
// snapshot's Deployment.
bool Publish(Pass& pass, Executor& executor, const rollout::StatusUpdate& update) {
  const rollout::StatusChange change = CompareWithStored(update, *pass.snapshot.deployment);
  if (change != rollout::StatusChange::kCountsOnly) pass.memory.unwritten_counts.reset();
  if (change == rollout::StatusChange::kNone) return true;
  if (!pass.write_policy.writes) {
    if (!pass.withheld_write) pass.withheld_write = "update the status";
    return true;
  }
  if (change == rollout::StatusChange::kCountsOnly) {
    const kube::Duration early = TimeUntilCountsAreDue(pass, update.status.counts);
    if (early > kube::Duration::zero()) {
      pass.WakeAfter(early);
      return false;
    }
  }
  const kube::Result<void> written = executor.PatchStatus(update);
  if (written) {
    pass.memory.unwritten_counts.reset();
  } else {
    NoteStatusFailure(pass, written.error());
  }
  return static_cast<bool>(written);
}

void RememberWhatIsStored(Pass& pass, const kube::api::Uid& current) {
  pass.memory.unwritten_failure.reset();
  rollout::Hints& hints = pass.snapshot.hints;
  if (hints.progress && hints.progress->unreported) {
    auto reported = std::make_shared<rollout::ProgressRecord>(*hints.progress);
    reported->unreported = false;
    hints.progress = std::move(reported);
  }
  const apps::Deployment& deployment = *pass.snapshot.deployment;
  if (!rollout::IsObserved(deployment)) return;
  hints.progressing_generation = deployment.status.observed_generation;
  // While the Deployment is paused, Progressing is still about the template from before the pause.
  if (deployment.paused) return;
  hints.progressing_template = deployment.digest;
  hints.progressing_replica_set = current;
}

}  // namespace

void WriteStatus(Pass& pass, Executor& executor) {
  pass.attempt.status_works = true;
  const rollout::Rollout rollout = pass.View();
  if (pass.write_policy.writes) SendNewWarnings(pass, rollout);
  if (pass.snapshot.Undecodable()) return;

  const apps::Timestamp now = kube::api::ToTimestamp(pass.clock.Wall());
  rollout::StatusUpdate update = KubernetesStatus(pass, rollout, now);
  // In a guarded rollout, the pass that finds the deadline passed begins a recovery.
  pass.WakeAt(update.recheck_at,
              pass.snapshot.hints.progress ? kube::workqueue::Lane::kCritical : pass.lane);
  pass.memory.plan = RunningPlanOf(rollout);
  FollowChecks(pass, rollout);
  const Findings findings = Diagnose(pass, rollout, now);
  if (findings.cause_is_known) KeepCause(pass, rollout, findings, now);

  // Skip our own conditions if we may not write. Another controller never writes them, so they
  // would look overdue.
  std::vector<rollout::Event> warnings;
  if (pass.write_policy.writes)
    warnings = AddOwnConditions(pass, rollout, findings, now, update.status.conditions);
  // After failed reads the hints may be behind, and they must not contradict this status later.
  pass.snapshot.hints.good = GoodHistoryOf(rollout);
  const kube::api::Uid current = rollout::UidOf(rollout.current);
  const bool has_new_stall = HasNewStall(rollout, findings);
  if (!Publish(pass, executor, update)) return;
  if (has_new_stall) TellStall(pass);
  pass.events.insert(pass.events.end(), warnings.begin(), warnings.end());
  RememberWhatIsStored(pass, current);
}

}  // namespace deployment_controller::controller

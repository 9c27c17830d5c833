#include "controller/status_writer.h"

#include <algorithm>

#include "diagnosis/diagnosis.h"
#include "kube/util/text.h"
#include "rollout/completion.h"
#include "rollout/recovery.h"
#include "rollout/status.h"
#include "rollout/warnings.h"

namespace deployment_controller::controller {
namespace {

// A status in which only the counts have changed is written at most this often.
constexpr std::chrono::seconds kStatusInterval(1);

void SendNewWarnings(Pass& pass, const rollout::Rollout& rollout) {
  std::vector<rollout::Event> standing = rollout::StandingWarnings(rollout);
  if (!pass.policy.plans_rollouts) {
    if (auto ignored = IgnoredAnnotationsWarning(rollout.policy)) standing.push_back(*ignored);
  }
  for (const rollout::Event& warning : standing) {
    if (std::ranges::count(pass.memory.warned, warning) == 0) pass.events.push_back(warning);
  }
  pass.memory.warned = std::move(standing);
}

std::optional<diagnosis::Stall> UpdateDiagnosis(Pass& pass, const rollout::Rollout& rollout,
                                                apps::Timestamp now) {
  auto& remembered = pass.memory.stall;
  auto [stall, recheck_at] = diagnosis::Diagnose(
      rollout, remembered ? *remembered : diagnosis::StoredStall(rollout.deployment), now);
  pass.WakeAt(recheck_at);
  remembered = stall ? std::make_unique<diagnosis::Stall>(*stall) : nullptr;
  return stall;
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

// Returns false if the write failed. A write replaces the snapshot's Deployment.
bool Publish(Pass& pass, Executor& executor, const rollout::StatusUpdate& update) {
  const rollout::StatusChange change = CompareWithStored(update, *pass.snapshot.deployment);
  if (change == rollout::StatusChange::kNone) return true;
  if (!pass.policy.writes) {
    if (!pass.withheld_write) pass.withheld_write = "update the status";
    return true;
  }
  const kube::Duration early = pass.memory.status_written + kStatusInterval - pass.clock.Steady();
  if (change == rollout::StatusChange::kCountsOnly && early > kube::Duration::zero()) {
    pass.WakeAfter(early);
    return true;
  }
  const kube::Result<void> written = executor.PatchStatus(update);
  if (written) {
    pass.memory.status_written = pass.clock.Steady();
  } else {
    NoteStatusFailure(pass, written.error());
  }
  return static_cast<bool>(written);
}

void RememberProgressingTemplate(rollout::Snapshot& snapshot) {
  const apps::Deployment& deployment = *snapshot.deployment;
  if (!rollout::IsObserved(deployment)) return;
  // While the Deployment is paused, Progressing is still about the template from before the pause.
  if (!deployment.paused) snapshot.hints.progressing_template = deployment.digest;
  snapshot.hints.progressing_generation = deployment.status.observed_generation;
}

}  // namespace

void WriteStatus(Pass& pass, Executor& executor) {
  pass.attempt.status_works = true;
  const rollout::Rollout rollout = pass.View();
  if (pass.policy.writes) SendNewWarnings(pass, rollout);
  if (pass.snapshot.Undecodable()) return;

  const apps::Timestamp now = kube::api::ToTimestamp(pass.clock.Wall());
  rollout::StatusUpdate update = pass.policy.plans_rollouts
                                     ? rollout::ComputeStatus(rollout, GoalOf(rollout), now)
                                     : rollout::StatusUpdate{rollout.deployment.status};
  pass.WakeAt(update.recheck_at);
  const std::optional<diagnosis::Stall> stall = UpdateDiagnosis(pass, rollout, now);
  const apps::ReplicaSet* good = CurrentIsGood(rollout) ? rollout.current : LastGood(rollout);
  if (good != nullptr) pass.snapshot.hints.last_good = good->id.uid;

  // Another controller does not write our conditions, so they are no work that it leaves undone.
  bool stall_is_new = false;
  if (pass.policy.writes) {
    const std::optional<diagnosis::Stall> stored = diagnosis::StoredStall(rollout.deployment);
    stall_is_new = stall && (!stored || stored->reason != stall->reason);
    RecordStall(stall, now, update.status.conditions);
    RecordLastGood(rollout, now, update.status.conditions);
  }
  if (!Publish(pass, executor, update)) return;
  if (stall_is_new) pass.events.push_back({std::string(ToString(stall->reason)), stall->message});
  RememberProgressingTemplate(pass.snapshot);
}

}  // namespace deployment_controller::controller

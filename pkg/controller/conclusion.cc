#include "controller/conclusion.h"

#include <algorithm>

#include "controller/stall.h"
#include "kube/util/text.h"
#include "rollout/planner.h"
#include "rollout/recovery.h"
#include "rollout/status.h"
#include "rollout/verdict.h"

namespace deployment_controller::controller {
namespace {

// A status that only moves counts is written at most this often.
constexpr std::chrono::seconds kStatusWindow(1);

// Replaces the snapshot's Deployment. Returns false if the write failed.
bool Publish(PassState& pass, const rollout::StatusUpdate& update) {
  const rollout::StatusChange change = CompareWithStored(update, *pass.snapshot.deployment);
  if (change == rollout::StatusChange::kNone) return true;
  const kube::Duration early = pass.memory.status_written + kStatusWindow - pass.clock.Steady();
  if (change == rollout::StatusChange::kCountsOnly && early > kube::Duration::zero()) {
    pass.AgainIn(early);
    return true;
  }
  const kube::Result<void> written = pass.executor.WriteStatus(update);
  if (written) {
    pass.memory.status_written = pass.clock.Steady();
    return true;
  }
  const kube::Error& error = written.error();
  if (error.code == kube::ErrorCode::kCancelled) return false;
  pass.result.status_works = error.code == kube::ErrorCode::kConflict;
  if (IsOutrightRefusal(error) && !(pass.memory.failure && !pass.memory.failure->status_works)) {
    pass.Announce(
        {"WriteRefused", "Failed to update the status: " + kube::Printable(error.message)});
  }
  if (!pass.result.error || pass.result.error->code == kube::ErrorCode::kConflict) {
    pass.result.error = error.Wrap("update the status");
  }
  return false;
}

// While paused, the verdict goes on speaking of the template from before.
void RememberVerdict(PassState& pass) {
  const apps::Deployment& deployment = *pass.snapshot.deployment;
  if (deployment.status.observed_generation < deployment.generation) return;
  if (!deployment.paused) pass.snapshot.hints.judged_template = deployment.digest;
  pass.memory.judged_generation = deployment.status.observed_generation;
}

void SendNewWarnings(PassState& pass, const rollout::Rollout& rollout) {
  if (pass.mode == Mode::kShadow) return;
  std::vector<rollout::Notice> standing = rollout::StandingWarnings(rollout);
  if (pass.mode == Mode::kObserve && (rollout.policy.count_terminating_pods ||
                                      rollout.policy.on_failure == rollout::OnFailure::kRestore)) {
    standing.push_back({"AnnotationIgnored",
                        "on-failure: restore and pod-replacement-policy take effect only when "
                        "deployment-controller runs with --mode=manage."});
  }
  for (const rollout::Notice& notice : standing) {
    if (std::count(pass.memory.warned.begin(), pass.memory.warned.end(), notice) == 0)
      pass.Announce(notice);
  }
  pass.memory.warned = std::move(standing);
}

}  // namespace

void Conclude(PassState& pass) {
  pass.result.status_works = true;
  const rollout::Rollout rollout = pass.View();
  SendNewWarnings(pass, rollout);
  if (rollout::Undecodable(pass.snapshot)) return;

  const apps::Timestamp now = kube::api::ToTimestamp(pass.clock.Wall());
  rollout::StatusUpdate update = pass.mode == Mode::kObserve
                                     ? rollout::StatusUpdate{rollout.deployment.status}
                                     : rollout::ComputeStatus(rollout, now);
  const diagnosis::Diagnosis diagnosis = DiagnoseRollout(rollout, now, pass.memory.stall.get());
  pass.result.stall_reason = diagnosis.stall ? diagnosis.stall->reason : "";
  pass.AgainAt(update.recheck_at);
  pass.AgainAt(diagnosis.recheck_at);
  pass.memory.stall =
      diagnosis.stall ? std::make_unique<diagnosis::Stall>(*diagnosis.stall) : nullptr;
  const apps::ReplicaSet* good =
      rollout::CurrentIsGood(rollout) ? rollout.current : rollout::LastGood(rollout);
  if (good != nullptr) pass.snapshot.hints.last_good = good->id.uid;

  if (pass.mode != Mode::kShadow) {
    RecordStall(diagnosis.stall, now, update.status.conditions);
    rollout::RecordLastGood(rollout, now, update.status.conditions);
    const std::optional<diagnosis::Stall> before = StoredStall(rollout.deployment);
    if (!Publish(pass, update)) return;
    if (diagnosis.stall && (!before || before->reason != diagnosis.stall->reason)) {
      pass.Announce({diagnosis.stall->reason, diagnosis.stall->message});
    }
  } else if (pass.result.undone_work.empty() &&
             CompareWithStored(update, rollout.deployment) != rollout::StatusChange::kNone) {
    pass.result.undone_work = "update the status";
  }
  RememberVerdict(pass);
}

}  // namespace deployment_controller::controller

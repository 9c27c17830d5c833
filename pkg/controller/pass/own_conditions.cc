#include "controller/pass/own_conditions.h"

#include <algorithm>

#include "diagnosis/last_failure.h"
#include "rollout/planner/held.h"
#include "rollout/records/conditions.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/status/canary_status.h"
#include "rollout/status/warnings.h"

namespace deployment_controller::controller {
namespace {

std::optional<rollout::Event> FenceWarning(const rollout::Rollout& rollout, Fencing fencing) {
  if (fencing == Fencing::kMissing) {
    return rollout::Event{
        "NotFenced",
        "The namespace is labelled deployment-controller.io/managed=true, but the admission policy "
        "deployment-controller-fence is missing or leaves it out. The built-in controller runs the "
        "rollouts here."};
  }
  if (fencing == Fencing::kOutdated &&
      (rollout.policy.plan || rollout.policy.on_failure == rollout::OnFailure::kRestore)) {
    return rollout::Event{
        "FenceOutdated",
        "The admission policy deployment-controller-fence goes by the namespace's label alone. If "
        "that label is removed, the built-in controller finishes a held, aborted or restored "
        "rollout. Upgrade the chart, or apply deploy/coexist again."};
  }
  if (fencing == Fencing::kByMarks && IsHeld(rollout)) {
    return rollout::Event{
        "StillManaged",
        "The namespace is no longer labelled deployment-controller.io/managed=true, but this "
        "Deployment is held, aborted or restored. deployment-controller manages it until it "
        "completes, is rolled back, or gets a new template. A new template will follow no plan."};
  }
  return std::nullopt;
}

}  // namespace

void SendNewWarnings(Pass& pass, const rollout::Rollout& rollout) {
  std::vector<rollout::Event> standing = rollout::StandingWarnings(rollout);
  if (!pass.write_policy.plans_rollouts) {
    if (auto ignored = IgnoredAnnotationsWarning(rollout.policy)) standing.push_back(*ignored);
  }
  if (auto fence = FenceWarning(rollout, pass.fencing)) standing.push_back(*std::move(fence));
  for (const rollout::Event& warning : standing) {
    if (std::ranges::count(pass.memory.warned, warning) == 0) pass.events.push_back(warning);
  }
  pass.memory.warned = std::move(standing);
}

void KeepCause(Pass& pass, const rollout::Rollout& rollout, const Findings& findings,
               apps::Timestamp now) {
  pass.snapshot.hints.cause = rollout::CauseState::kRecorded;
  pass.report.WakeAfter(kube::Duration::zero(), kube::workqueue::Lane::kCritical);
  pass.memory.unwritten_failure.reset();  // It would be about an earlier failure.
  if (auto failure = diagnosis::DescribeFailure(rollout, findings.cause, now)) {
    pass.memory.unwritten_failure = std::make_unique<const apps::Condition>(*std::move(failure));
  }
}

bool HasNewStall(const rollout::Rollout& rollout, const Findings& findings) {
  if (!findings.stall) return false;
  const std::optional<diagnosis::Stall> stored = diagnosis::StoredStall(rollout.deployment);
  return !stored || stored->ReasonName() != findings.stall->ReasonName();
}

std::vector<rollout::Event> AddOwnConditions(Pass& pass, const rollout::Rollout& rollout,
                                             const Findings& findings, apps::Timestamp now,
                                             apps::Conditions& conditions) {
  std::vector<rollout::Event> warnings;
  const std::optional<diagnosis::Stall>& stall = findings.stall;
  if (HasNewStall(rollout, findings)) warnings.push_back({stall->ReasonName(), stall->message});
  RecordStall(stall, now, conditions);
  RecordGoodRevisions(rollout, now, conditions);

  const apps::Condition* failure = pass.memory.unwritten_failure.get();
  const apps::Condition* before = FindCondition(conditions, rollout::kLastFailure);
  if (diagnosis::FailureIsOver(rollout)) {
    rollout::RemoveCondition(conditions, rollout::kLastFailure);
    // After failed reads the hints are still about that failure, and the template may return to it.
    rollout::Hints& hints = pass.snapshot.hints;
    if (hints.cause_is_of != rollout::UidOf(rollout.current)) {
      hints.cause = rollout::CauseState::kNoRecovery;
    }
  } else if (failure != nullptr && (before == nullptr || before->message != failure->message)) {
    const bool aborted = rollout.canary.IsAborted();
    warnings.push_back({aborted ? "CanaryAborted" : failure->reason, failure->message});
    rollout::RenewCondition(conditions, *failure);
  }
  const std::string abort_message = diagnosis::AbortMessage(rollout, findings.cause, conditions);
  pass.WakeAt(RecordCanaryState(rollout, abort_message, now, conditions),
              kube::workqueue::Lane::kBackground);
  return warnings;
}

}  // namespace deployment_controller::controller

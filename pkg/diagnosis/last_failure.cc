#include "diagnosis/last_failure.h"

#include "kube/util/text.h"
#include "rollout/records/abort_reason.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"
#include "rollout/revisions/completion.h"
#include "rollout/status/phase.h"

namespace deployment_controller::diagnosis {
namespace {

using rollout::AbortCause;

std::optional<AbortCause> AbortCauseOf(const rollout::Canary& canary) {
  if (!canary.record || !canary.IsAborted()) return std::nullopt;
  return canary.record->cause;
}

// The message's first sentence. It differs for each failure of a Deployment.
std::string HeadlineOf(const rollout::Rollout& rollout) {
  const apps::ReplicaSet* failed = rollout.current;
  if (failed == nullptr) {
    return "The new template, which never got a ReplicaSet, passed its progress deadline.";
  }
  const std::optional<rollout::CanaryRecord>& record = rollout.canary.record;
  if (record && AbortCauseOf(rollout.canary)) return record->AbortText(failed->id.name);
  return "Revision " + std::to_string(rollout::RevisionOf(*failed).value_or(0)) +
         " (ReplicaSet \"" + failed->id.name + "\") passed its progress deadline.";
}

bool AbortIsOlder(const rollout::Rollout& rollout) {
  return rollout.canary.record && rollout.canary.record->abort_is_older;
}

// The stored condition, if it is about the present failure.
const apps::Condition* RecordOfPresentFailure(const rollout::Rollout& rollout,
                                              const apps::Conditions& conditions) {
  const apps::Condition* stored = FindCondition(conditions, rollout::kLastFailure);
  if (stored == nullptr || AbortIsOlder(rollout)) return stored;
  return stored->message.starts_with(HeadlineOf(rollout)) ? stored : nullptr;
}

// All failures without a ReplicaSet have the same headline, so only the time tells which of them
// the stored condition is about.
bool LacksCause(const rollout::Rollout& rollout, const apps::Condition& stored,
                const Stall& cause) {
  if (rollout.current != nullptr) return CauseIsMissing(rollout) && CanShowLate(cause);
  if (AbortIsOlder(rollout)) return false;
  const apps::Condition* timeout =
      FindCondition(rollout.deployment.status.conditions, rollout::kProgressing);
  return stored.reason == rollout::kTimedOut || timeout == nullptr ||
         stored.updated < timeout->updated;
}

apps::Condition MakeFailure(const rollout::Rollout& rollout, std::optional<Stall> cause,
                            apps::Timestamp now) {
  const std::optional<AbortCause> abort = AbortCauseOf(rollout.canary);
  const std::optional<rollout::CanaryRecord>& record = rollout.canary.record;
  const std::string finding = abort && record ? kube::Printable(record->finding) : "";
  std::string reason(abort && record ? ReasonOfAbort(*record) : "");
  if (abort == AbortCause::kCrashLoop && !finding.empty()) {
    // A container that is running again shows the diagnosis no crash.
    if (!cause || cause->reason > Reason::kContainerError)
      cause = Stall{Reason::kCrashLoopBackOff, finding};
  } else if (!finding.empty()) {
    return rollout::MakeCondition(rollout::kLastFailure, "True", reason,
                                  HeadlineOf(rollout) + ' ' + finding, now);
  }
  if (abort == AbortCause::kMember) cause.reset();
  // Pods that were just starting or ending are not why somebody gave the command.
  if (abort == AbortCause::kCommand && cause && cause->reason >= Reason::kPodsTerminating)
    cause.reset();
  if (reason.empty() && cause) reason = cause->ReasonName();
  if (reason.empty())
    reason = abort == AbortCause::kCrashLoop ? rollout::kStalledByCrashLoop : rollout::kTimedOut;
  return rollout::MakeCondition(rollout::kLastFailure, "True", reason,
                                HeadlineOf(rollout) + (cause ? ' ' + cause->message : ""), now);
}

}  // namespace

bool CauseIsMissing(const rollout::Rollout& rollout) {
  const apps::Condition* stored =
      RecordOfPresentFailure(rollout, rollout.deployment.status.conditions);
  return stored != nullptr && stored->reason == rollout::kTimedOut && rollout.current != nullptr &&
         rollout.current->size > 0;
}

bool CanShowLate(const Stall& cause) { return cause.reason != Reason::kPodsTerminating; }

std::optional<apps::Condition> DescribeFailure(const rollout::Rollout& rollout,
                                               const std::optional<Stall>& cause,
                                               apps::Timestamp now) {
  // Once the recovery has begun to end the failed pods, there is less to find than was stored.
  const apps::Condition* stored =
      RecordOfPresentFailure(rollout, rollout.deployment.status.conditions);
  if (stored != nullptr && !(cause && LacksCause(rollout, *stored, *cause))) return std::nullopt;
  return MakeFailure(rollout, cause, now);
}

std::string AbortMessage(const rollout::Rollout& rollout, const std::optional<Stall>& cause,
                         const apps::Conditions& conditions) {
  if (!AbortCauseOf(rollout.canary)) return "";
  const apps::Condition* stored = RecordOfPresentFailure(rollout, conditions);
  return stored != nullptr ? stored->message : MakeFailure(rollout, cause, {}).message;
}

bool FailureIsOver(const rollout::Rollout& rollout) {
  if (!rollout.Guarded()) return true;
  if (!rollout::CurrentIsGood(rollout)) return false;
  if (rollout.policy.on_failure != rollout::OnFailure::kUndo) return true;
  // An undo's own rollout must not clear the condition. We recognise it by its target, the stored
  // last good revision.
  const apps::Condition* good =
      FindCondition(rollout.deployment.status.conditions, rollout::kLastGoodRevision);
  return good == nullptr || rollout::NamedReplicaSet(*good) != rollout.current->id.name;
}

std::optional<std::string> FailureReason(const apps::Deployment& deployment) {
  const apps::Conditions& conditions = deployment.status.conditions;
  const apps::Condition* cause = FindCondition(conditions, rollout::kLastFailure);
  if (cause == nullptr) {
    if (rollout::PhaseOf(deployment) != rollout::Phase::kFailed) return std::nullopt;
    cause = FindCondition(conditions, rollout::kStalled);
  }
  // Anybody who may write the status can put any text there.
  return cause != nullptr && apps::IsReason(cause->reason) ? cause->reason
                                                           : std::string(rollout::kTimedOut);
}

}  // namespace deployment_controller::diagnosis

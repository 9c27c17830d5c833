#include "diagnosis/last_failure.h"

#include "rollout/annotations.h"
#include "rollout/completion.h"
#include "rollout/conditions.h"
#include "rollout/phase.h"
#include "rollout/stored_sentences.h"

namespace deployment_controller::diagnosis {

std::optional<apps::Condition> DescribeFailure(const rollout::Rollout& rollout,
                                               const std::optional<Stall>& cause,
                                               apps::Timestamp now) {
  const apps::ReplicaSet* failed = rollout.current;
  const apps::Condition* stored =
      FindCondition(rollout.deployment.status.conditions, rollout::kLastFailure);
  // Once the recovery has ended the failed pods, there is less to find than was stored before.
  const bool recorded =
      stored != nullptr &&
      (failed == nullptr
           ? !cause
           : failed->size == 0 && rollout::NamedReplicaSet(*stored) == failed->id.name);
  if (recorded) return std::nullopt;

  std::string message =
      failed == nullptr ? "The new template, which never got a ReplicaSet,"
                        : "Revision " + std::to_string(rollout::RevisionOf(*failed).value_or(0)) +
                              " (ReplicaSet \"" + failed->id.name + "\")";
  message += " passed its progress deadline.";
  if (cause) message += ' ' + cause->message;
  return rollout::MakeCondition(rollout::kLastFailure, "True",
                                cause ? cause->ReasonName() : std::string(rollout::kTimedOut),
                                std::move(message), now);
}

bool FailureIsOver(const rollout::Rollout& rollout) {
  if (rollout.policy.on_failure == rollout::OnFailure::kNothing) return true;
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

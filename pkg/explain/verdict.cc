#include "explain/verdict.h"

#include <map>

#include <algorithm>

#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/stored_progress.h"

namespace deployment_controller::explain {
namespace {

Verdict Failure(std::string cause) { return {Verdict::Kind::kFailed, std::move(cause)}; }

bool IsAboutCurrent(const apps::Condition* condition, const rollout::Rollout& rollout) {
  return condition != nullptr && rollout.current != nullptr &&
         rollout::NamedReplicaSet(*condition) == rollout.current->id.name;
}

}  // namespace

Verdict VerdictOf(const rollout::Rollout& rollout, const std::optional<diagnosis::Stall>& stall) {
  const apps::Deployment& deployment = rollout.deployment;
  if (deployment.deleting) return Failure("the Deployment is being deleted");
  if (!rollout::IsObserved(deployment)) return {};

  const apps::Conditions& conditions = deployment.status.conditions;
  const apps::Condition* failure = FindCondition(conditions, rollout::kLastFailure);
  const apps::Condition* canary = FindCondition(conditions, rollout::kCanary);
  const apps::Condition* progressing = rollout::StoredProgressing(deployment);
  // At 0 replicas the counts are complete, although a plan still has steps to go.
  const bool complete =
      rollout::IsComplete(deployment, deployment.status) &&
      (canary == nullptr ||
       (progressing != nullptr && progressing->reason == rollout::kNewReplicaSetAvailable));

  // Only under `undo` does LastFailure outlast a complete rollout. That tells a user who may not
  // read the Namespace, and so cannot see an inherited policy.
  const bool undoes =
      rollout.policy.on_failure == rollout::OnFailure::kUndo || (complete && rollout.desired > 0);
  // LastFailure also stands while a later release is under way, but that release is not the last
  // good revision until the condition goes.
  if (failure != nullptr && undoes &&
      IsAboutCurrent(FindCondition(conditions, rollout::kLastGoodRevision), rollout)) {
    return Failure("it was undone. " + failure->message);
  }
  if (complete && !rollout.snapshot.config.wait) return {Verdict::Kind::kComplete};
  if (!rollout::StoredTimeoutIsCurrent(rollout)) return {};

  // The member that has failed may have its fix already, which starts this one again.
  const rollout::GroupView& group = rollout.snapshot.group;
  if (group.origin_runs_again || group.origin_may_run_again) return {};
  if (canary != nullptr && rollout::StoredCanaryState(deployment) == rollout::CanaryState::kAborted)
    return Failure(canary->message);
  if (IsAboutCurrent(failure, rollout)) return Failure(failure->message);
  return Failure("it has passed its progress deadline" + (stall ? ". " + stall->message : ""));
}

Verdict VerdictOfGroup(const std::vector<Explanation>& members) {
  std::map<std::string, Verdict::Kind> kinds;
  for (const Explanation& each : members) kinds[each.name] = each.verdict.kind;
  Verdict verdict{Verdict::Kind::kComplete};
  for (const Explanation& each : members) {
    const auto origin = kinds.find(each.membership.value_or(Membership()).aborted_with);
    // The origin has a failure of its own to tell, or a new release that will start this one again.
    const bool follows = origin != kinds.end() && origin->first != each.name &&
                         origin->second != Verdict::Kind::kComplete;
    if (each.verdict.kind == Verdict::Kind::kFailed && !follows)
      return Failure(each.name + ": " + each.verdict.cause);
    if (each.verdict.kind != Verdict::Kind::kComplete) verdict = {};
  }
  return verdict;
}

Verdict VerdictAfter(const Explanation& earlier, const Explanation& later) {
  if (later.verdict.kind == Verdict::Kind::kFailed || !later.observed) return later.verdict;
  const auto current = std::ranges::find_if(later.revisions, &Revision::current);
  if (current == later.revisions.end()) return later.verdict;
  const auto known =
      std::ranges::find(earlier.revisions, current->replica_set, &Revision::replica_set);
  // A ReplicaSet that keeps its revision has had the template all along.
  if (known == earlier.revisions.end() || known->current || known->revision == current->revision)
    return later.verdict;
  // A change of the setting `config` may follow a release at once, and lead to an earlier template.
  const auto followed = std::ranges::find_if(earlier.revisions, &Revision::current);
  if (followed != earlier.revisions.end() ? later.completed_revisions.contains(followed->revision)
                                          : earlier.awaits_config)
    return later.verdict;
  return Failure("it was rolled back to the template of revision " + known->revision);
}

}  // namespace deployment_controller::explain

#include "rollout/group/member.h"

#include <algorithm>
#include <limits>
#include "rollout/identity/ownership.h"
#include "rollout/records/annotations.h"
#include "rollout/records/canary_condition.h"
#include "rollout/records/conditions.h"
#include "rollout/revisions/completion.h"

namespace deployment_controller::rollout {
namespace {

void AddRounds(const Snapshot& snapshot, const ReplicaSets& claimed, const std::string& group,
               Member& member) {
  const apps::ReplicaSet* latest = LatestOf(claimed);
  for (const apps::ReplicaSet* each : claimed) {
    const std::optional<CanaryRecord> record = LatestRecordOf(*each);
    if (!record || record->group != group) continue;
    member.next_round = std::max(member.next_round, record->round);
    if (record->IsUnderWay() && (each->size > 0 || each == latest) &&
        (member.oldest_round == 0 || record->round < member.oldest_round))
      member.oldest_round = record->round;
    if (record->stage != Stage::kAborted) continue;
    member.abort = std::max(
        member.abort,
        {record->round, record->origin.empty() ? snapshot.deployment->id.name : record->origin});
    if (record->round < std::numeric_limits<int32_t>::max())
      member.next_round = std::max(member.next_round, record->round + 1);
  }
}

// Whether a release may have begun, or be about to, that `record` does not show. The caches of
// Deployments and of ReplicaSets are not in step, so the status may be ahead of the records.
bool IsArriving(const Snapshot& snapshot, const CanaryRecord& record) {
  const apps::Deployment& deployment = *snapshot.deployment;
  const bool is_open = record.IsUnderWay() || record.stage == Stage::kAborted;
  if (StoredCanaryState(deployment) &&
      (!is_open || ParseInteger(deployment.annotations.Get(kRevision)) > record.place.revision)) {
    return true;
  }
  if (!is_open && !PolicyOf(deployment, snapshot.ns.get()).plan) return false;
  // A template that has come in a pause has no pod.
  const apps::DeploymentCounts& counts = deployment.status.counts;
  if (!is_open && deployment.paused)
    return !IsObserved(deployment) || (counts.updated == 0 && counts.replicas > 0);
  return !IsObserved(deployment) || deployment.annotations.Get(kObservedConfig) == kAwaitedConfig ||
         CreateIsRefused(deployment);
}

int32_t StepsClearedBy(const CanaryRecord& record, bool is_paused) {
  if (record.stage == Stage::kFinishing) return kAllSteps;
  if (!record.IsAtStep()) return 0;
  if (record.clearance == Clearance::kPromotedFully && !is_paused) return kAllSteps;
  const bool is_ready =
      record.clearance != Clearance::kNone && !is_paused && record.problem.empty();
  return record.place.step - (is_ready ? 0 : 1);
}

}  // namespace

Member MemberOf(const Snapshot& snapshot, const std::string& group) {
  const apps::Deployment& deployment = *snapshot.deployment;
  const ReplicaSets claimed = ClaimedIn(snapshot);
  const apps::ReplicaSet* latest = LatestOf(claimed);
  if (latest == nullptr) return {};  // A first template runs no steps.
  const CanaryRecord record = CanaryRecordOf(*latest).value_or(CanaryRecord());
  const bool is_arriving = IsArriving(snapshot, record);

  Member member{
      .takes_part = deployment.replicas > 0 && !deployment.deleting &&
                    (is_arriving || record.IsUnderWay() || record.stage == Stage::kAborted),
      .cleared = is_arriving ? 0 : StepsClearedBy(record, deployment.paused),
      .is_about_to_start = is_arriving && !deployment.paused &&
                           FindCondition(deployment.status.conditions, kStalled) == nullptr,
      .is_paused = deployment.paused,
      .is_aborted = StoredCanaryState(deployment) == CanaryState::kAborted && !record.IsUnderWay()};
  AddRounds(snapshot, claimed, group, member);
  if (record.IsAtStep()) {
    member.step = record.place.step;
    member.steps = record.steps;
  }
  if (record.group != group) return member;
  if (record.IsUnderWay()) member.round = record.round;
  if (record.stage == Stage::kAborted && record.cause == AbortCause::kMember)
    member.followed = {record.round, record.origin};
  return member;
}

int32_t NextRoundOf(const Snapshot& snapshot) {
  // The view of the group lacks what this pass has written.
  return std::max(snapshot.group.next_round, MemberOf(snapshot, snapshot.group.name).next_round);
}

std::string MembersBehind(const GroupView& group, int32_t step) {
  std::vector<std::string> names;
  for (const GroupView::Other& each : group.slowest) {
    if (each.cleared < step)
      names.push_back(names.size() < GroupView::kMostNamed ? each.name : "others");
  }
  if (names.empty()) return "the other members";
  std::string text = names.front();
  for (size_t index = 1; index < names.size(); ++index)
    text.append(index + 1 < names.size() ? ", " : " and ").append(names[index]);
  return text;
}

}  // namespace deployment_controller::rollout

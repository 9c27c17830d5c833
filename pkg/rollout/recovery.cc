#include "rollout/recovery.h"

#include <algorithm>

#include "rollout/annotations.h"
#include "rollout/conditions.h"
#include "rollout/rollback.h"
#include "rollout/scaling.h"
#include "rollout/verdict.h"

namespace deployment_controller::rollout {
namespace {

// The good revision to return to, if the present template has failed under this policy.
const apps::ReplicaSet* Fallback(const Rollout& rollout, OnFailure policy) {
  if (rollout.policy.on_failure != policy || !TemplateTimedOut(rollout)) return nullptr;
  const apps::ReplicaSet* good = LastGood(rollout);
  return good == rollout.current ? nullptr : good;
}

// A success that no pass has recorded: the annotation came with the next template, or nobody ran.
const apps::ReplicaSet* StoredSuccess(const Rollout& rollout, bool fully) {
  const apps::Condition* verdict = StoredVerdict(rollout.deployment);
  if (verdict == nullptr || verdict->reason != kNewReplicaSetAvailable) return nullptr;
  // The verdict also stands after a rollout of no replicas, which proves nothing.
  const apps::DeploymentCounts& counts = rollout.deployment.status.counts;
  const apps::ReplicaSet* named = rollout.Claimed(NamedReplicaSet(*verdict));
  const bool served = counts.available > 0 && counts.updated == counts.replicas &&
                      (!fully || counts.unavailable == 0);
  return named != nullptr && served && named->status.available > 0 ? named : nullptr;
}

const apps::ReplicaSet* RememberedSuccess(const Rollout& rollout) {
  for (const apps::ReplicaSet* each : rollout.all) {
    if (each->id.uid == rollout.snapshot.hints.last_good) return each;
  }
  const apps::Condition* recorded =
      FindCondition(rollout.deployment.status.conditions, kLastGoodRevision);
  return recorded != nullptr ? rollout.Claimed(NamedReplicaSet(*recorded)) : nullptr;
}

}  // namespace

const apps::ReplicaSet* LastGood(const Rollout& rollout) {
  if (rollout.policy.on_failure == OnFailure::kNothing) return nullptr;
  if (CurrentIsGood(rollout)) return rollout.current;
  // A revision that serves only in part may never have completed: it is the last resort.
  const apps::ReplicaSet* remembered = RememberedSuccess(rollout);
  const apps::ReplicaSet* stored = StoredSuccess(rollout, /*fully=*/remembered != nullptr);
  return stored != nullptr ? stored : remembered;
}

const apps::ReplicaSet* RestoreTarget(const Rollout& rollout) {
  return Fallback(rollout, OnFailure::kRestore);
}

Steps ScaleLastGood(const Rollout& rollout) {
  if (rollout.policy.on_failure != OnFailure::kRestore || rollout.deployment.recreate) return {};
  const apps::ReplicaSet* good = LastGood(rollout);
  const apps::ReplicaSet* current = rollout.current;
  if (good == nullptr || good == current) return {};
  if (current != nullptr && current->size > 0 && current->status.available > 0) return {};

  // All sizes are also 0 in the middle of a rollout that has no surge, but then they are up to
  // date.
  const bool wakes = rollout.desired > 0 && rollout.TotalSize() == 0 &&
                     (SizedForOtherReplicas(*good, rollout) ||
                      (current != nullptr && SizedForOtherReplicas(*current, rollout)));
  if (!wakes && !IsScalingEvent(rollout)) return {};

  // The others keep what the surge has room for, the newest first.
  Steps steps = {rollout.ResizeTo(*good, rollout.desired, "the new version has no available pod")};
  int64_t room = rollout.desired == 0 ? 0 : rollout.max_surge;
  const ReplicaSets others = rollout.Except(good);
  for (auto other = others.rbegin(); other != others.rend(); ++other) {
    if ((*other)->size == 0 && *other != current) continue;
    const int64_t size = std::min<int64_t>((*other)->size, room);
    room -= size;
    steps.insert(size < (*other)->size ? steps.begin() : steps.end(),
                 rollout.ResizeTo(**other, size, "the last good revision takes the replicas"));
  }
  return steps;
}

Steps UndoFailure(const Rollout& rollout) {
  const apps::ReplicaSet* good = Fallback(rollout, OnFailure::kUndo);
  if (good == nullptr || rollout.deployment.paused || rollout.deployment.deleting) return {};

  // The Deployment keeps its own choices, whatever they were at that revision.
  RollBack undo = RollBackTo(rollout, *good);
  const auto is_ours = [](std::string_view key) { return key.starts_with(kOwnPrefix); };
  std::erase_if(undo.remove_annotations, is_ours);
  std::vector<apps::StringMap::Entry> taken = undo.set_annotations.Entries();
  std::erase_if(taken, [&](const auto& entry) { return is_ours(entry.first); });
  undo.set_annotations = apps::StringMap(std::move(taken));
  undo.notice.message += ", since its rollout passed the progress deadline";
  undo.automatic = true;
  return {{std::move(undo), "the rollout failed, and on-failure is undo"}};
}

std::optional<Notice> NoGoodRevision(const Rollout& rollout) {
  if (rollout.policy.on_failure == OnFailure::kNothing || !TemplateTimedOut(rollout)) {
    return std::nullopt;
  }
  const apps::ReplicaSet* good = LastGood(rollout);
  if (good != nullptr && good != rollout.current) return std::nullopt;
  return Notice{"NoGoodRevision",
                "The rollout passed its progress deadline, and no other revision is known to have "
                "completed with at least one replica. Nothing is changed."};
}

}  // namespace deployment_controller::rollout

#include "rollout/recovery.h"

#include <algorithm>

#include "rollout/annotations.h"
#include "rollout/completion.h"
#include "rollout/conditions.h"
#include "rollout/rollback.h"
#include "rollout/scaling.h"
#include "rollout/stored_progress.h"
#include "rollout/stored_sentences.h"

namespace deployment_controller::rollout {
namespace {

// The ReplicaSet that the stored Progressing condition calls complete. It finds a success that no
// pass has recorded, as when the annotation arrives together with the next template.
const apps::ReplicaSet* StoredSuccess(const Rollout& rollout, bool fully) {
  const apps::Condition* progressing = StoredProgressing(rollout.deployment);
  if (progressing == nullptr || progressing->reason != kNewReplicaSetAvailable) return nullptr;
  // The condition also says so after a rollout of no replicas, which proves nothing.
  const apps::DeploymentCounts& counts = rollout.deployment.status.counts;
  const apps::ReplicaSet* named = rollout.Claimed(NamedReplicaSet(*progressing));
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

// The last good revision, while `restore` prefers it to a new version without available pods.
const apps::ReplicaSet* PreferredForScaling(const Rollout& rollout) {
  if (rollout.policy.on_failure != OnFailure::kRestore) return nullptr;
  const apps::ReplicaSet* current = rollout.current;
  if (current != nullptr && current->size > 0 && current->status.available > 0) return nullptr;
  const apps::ReplicaSet* good = LastGood(rollout);
  return good == current ? nullptr : good;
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

const apps::ReplicaSet* ReturnsTo(const Rollout& rollout, OnFailure policy) {
  if (rollout.policy.on_failure != policy || !TemplateTimedOut(rollout)) return nullptr;
  const apps::ReplicaSet* good = LastGood(rollout);
  return good == rollout.current ? nullptr : good;
}

bool WakesLastGood(const Rollout& rollout) {
  if (rollout.desired == 0 || rollout.TotalSize() > 0) return false;
  const apps::ReplicaSet* good = PreferredForScaling(rollout);
  // All sizes are also 0 in the middle of a rollout without surge. The annotations tell the two
  // cases apart, because there they are up to date.
  return good != nullptr &&
         (SizedForOtherReplicas(*good, rollout) ||
          (rollout.current != nullptr && SizedForOtherReplicas(*rollout.current, rollout)));
}

Sizes ScaleLastGood(const Rollout& rollout) {
  const apps::ReplicaSet* good = PreferredForScaling(rollout);
  if (good == nullptr || !(IsScalingEvent(rollout) || WakesLastGood(rollout))) return {};

  // The others keep what the surge has room for, the newest first. Those that shrink go first.
  Sizes sizes = {{good, rollout.desired, "the new version has no available pod"}};
  int64_t room = rollout.desired == 0 ? 0 : rollout.max_surge;
  const ReplicaSets others = rollout.Except(good);
  for (auto other = others.rbegin(); other != others.rend(); ++other) {
    if ((*other)->size == 0 && *other != rollout.current) continue;
    const int64_t size = std::min<int64_t>((*other)->size, room);
    room -= size;
    sizes.insert(size < (*other)->size ? sizes.begin() : sizes.end(),
                 {*other, size, "the last good revision takes the replicas"});
  }
  return sizes;
}

Steps UndoFailure(const Rollout& rollout) {
  const apps::ReplicaSet* good = ReturnsTo(rollout, OnFailure::kUndo);
  if (good == nullptr || rollout.deployment.paused || rollout.deployment.deleting) return {};

  // Our annotations stay as they are now, whatever they were at that revision.
  RollBack undo = RollBackTo(rollout, *good);
  const auto is_ours = [](std::string_view key) { return key.starts_with(kOwnPrefix); };
  std::erase_if(undo.remove_annotations, is_ours);
  std::vector<apps::StringMap::Entry> taken = undo.set_annotations.Entries();
  std::erase_if(taken, [&](const auto& entry) { return is_ours(entry.first); });
  undo.set_annotations = apps::StringMap(std::move(taken));
  undo.event.message += ", since its rollout passed the progress deadline";
  undo.automatic = true;
  return {{std::move(undo), "the rollout failed, and on-failure is undo"}};
}

}  // namespace deployment_controller::rollout

#include "rollout/revisions/recovery.h"

#include <algorithm>

#include "rollout/identity/template_identity.h"
#include "rollout/records/annotations.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/revisions/rollback.h"
#include "rollout/revisions/stored_progress.h"
#include "rollout/sizing/availability.h"
#include "rollout/sizing/scaling.h"

namespace deployment_controller::rollout {
namespace {

// The last good revision, while `restore` prefers it to a new version without available pods.
const apps::ReplicaSet* PreferredForScaling(const Rollout& rollout) {
  if (rollout.policy.on_failure != OnFailure::kRestore) return nullptr;
  const apps::ReplicaSet* current = rollout.current;
  if (current != nullptr && current->size > 0 && current->status.available > 0) return nullptr;
  const apps::ReplicaSet* good = GoodRevisionsOf(rollout).last;
  if (good == nullptr || good == current) return nullptr;
  // A version that has not been tried yet is no reason to start the old one again.
  return good->size > 0 || rollout.CurrentHasHadPods() ? good : nullptr;
}

}  // namespace

const apps::ReplicaSet* ReturnsTo(const Rollout& rollout, OnFailure policy) {
  if (policy == OnFailure::kNothing || rollout.policy.on_failure != policy) return nullptr;
  if (!TemplateTimedOut(rollout)) return nullptr;
  if (rollout.canary.Applies()) {
    const apps::ReplicaSet* stable = rollout.canary.stable;
    if (stable == nullptr) return nullptr;
    // A stable version that is no good revision must first show that it can serve every replica.
    const bool trusted = stable == GoodRevisionsOf(rollout).last ||
                         (rollout.desired > 0 && LastingPods(*stable) >= rollout.desired);
    const bool differs = !StandsForTemplate(*stable, rollout.snapshot);
    return trusted && differs && !InTrouble(rollout, *stable) ? stable : nullptr;
  }
  const apps::ReplicaSet* good = GoodRevisionsOf(rollout).last;
  if (good == nullptr || good == rollout.current) return nullptr;
  // An adoption can bring a second ReplicaSet with the template that has just failed.
  return StandsForTemplate(*good, rollout.snapshot) ? nullptr : good;
}

bool ScalesLastGoodFromZero(const Rollout& rollout) {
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
  if (good == nullptr || !(IsScalingEvent(rollout) || ScalesLastGoodFromZero(rollout))) return {};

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

  // The spec has that template already, and has failed only in that it turned `config` on.
  if (const auto& applied = rollout.snapshot.config.applied;
      applied && applied->digest == good->digest)
    return {};

  // Our annotations stay as they are now, whatever they were at that revision.
  RollBack undo = RollBackTo(rollout, *good);
  const auto is_ours = [](std::string_view key) { return key.starts_with(apps::kOwnPrefix); };
  std::erase_if(undo.remove_annotations, is_ours);
  std::vector<apps::StringMap::Entry> taken = undo.set_annotations.Entries();
  std::erase_if(taken, [&](const auto& entry) { return is_ours(entry.first); });
  undo.set_annotations = apps::StringMap(std::move(taken));
  undo.event.message += rollout.canary.Applies()
                            ? ", since its canary was aborted"
                            : ", since its rollout passed the progress deadline";
  undo.automatic = true;
  return {{std::move(undo), "the rollout failed, and on-failure is undo"}};
}

}  // namespace deployment_controller::rollout

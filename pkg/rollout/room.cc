#include "rollout/room.h"

#include <algorithm>

#include "rollout/template_identity.h"

namespace deployment_controller::rollout {
namespace {

// The ReplicaSet controller may be creating pods for the size it last saw. It confirms a new size
// within milliseconds; when it does not, it is taken to be away and so to create nothing.
constexpr std::chrono::milliseconds kConfirmationWait(500);

// The pods that a ReplicaSet has beyond its size: those that terminate, or are about to.
int64_t SurplusPods(const apps::ReplicaSet& replica_set, const Snapshot& snapshot) {
  int64_t running = 0;
  int64_t terminating = 0;
  for (const auto& pod : snapshot.pods) {
    if (pod->owner != replica_set.id.uid || pod->finished) continue;
    ++(pod->terminating() ? terminating : running);
  }
  running = std::max<int64_t>({running, replica_set.status.replicas, replica_set.size});
  return running - replica_set.size + terminating;
}

bool PodsDecide(const Rollout& rollout, const apps::ReplicaSet* target) {
  if (rollout.policy.count_terminating_pods) return !rollout.all.empty();
  const bool starts = target == nullptr || target->size == 0;
  return rollout.deployment.recreate && starts && !rollout.Except(target).empty();
}

Plan WaitForConfirmation(const ReplicaSets& replica_sets, const Rollout& rollout,
                         kube::WallTime now) {
  const kube::WallTime patience = rollout.snapshot.hints.last_resize + kConfirmationWait;
  for (const apps::ReplicaSet* each : replica_sets) {
    if (each->status.observed_generation < each->generation && now < patience) {
      return {.waiting_for = "ReplicaSet " + each->id.name + " to confirm its size",
              .replan_at = patience};
    }
  }
  return {};
}

}  // namespace

int64_t SurgeRoom(const Rollout& rollout) {
  int64_t room = rollout.Ceiling() - rollout.TotalSize();
  if (rollout.policy.count_terminating_pods) {
    for (const apps::ReplicaSet* each : rollout.all) room -= SurplusPods(*each, rollout.snapshot);
  }
  return room;
}

Plan WaitForOtherVersions(const Rollout& rollout, const apps::ReplicaSet* target,
                          kube::WallTime now) {
  if (!rollout.deployment.recreate) return {};
  const ReplicaSets others = rollout.Except(target);
  for (const apps::ReplicaSet* other : others) {
    if (const int64_t pods = other->size + SurplusPods(*other, rollout.snapshot); pods > 0) {
      return {.waiting_for = "the pods of ReplicaSet " + other->id.name + " to end (" +
                             std::to_string(pods) + " left)"};
    }
  }
  return WaitForConfirmation(others, rollout, now);
}

Plan LimitGrowth(const Rollout& rollout, Steps steps, kube::WallTime now) {
  Plan plan;
  int64_t room = SurgeRoom(rollout);
  for (Step& step : steps) {
    auto* resize = std::get_if<Resize>(&step.action);
    auto* create = std::get_if<Create>(&step.action);
    if (resize == nullptr && create == nullptr) {
      plan.steps.push_back(std::move(step));
      continue;
    }
    if (create != nullptr) {
      if (Steps reads = ReadEarlierLookAlikes(rollout); !reads.empty()) return {std::move(reads)};
    }
    const apps::ReplicaSet* target = resize != nullptr ? rollout.Claimed(resize->name) : nullptr;
    const int32_t from = resize != nullptr ? resize->from : 0;
    int32_t& to = resize != nullptr ? resize->to : create->replica_set.size;

    if (to > from) {
      Plan wait = WaitForOtherVersions(rollout, target, now);
      if (wait.waiting_for.empty() && rollout.policy.count_terminating_pods) {
        wait = WaitForConfirmation(rollout.all, rollout, now);
      }
      const int64_t allowed = wait.waiting_for.empty() ? std::max<int64_t>(room, 0) : 0;
      to = ToCount(std::min<int64_t>(to, from + allowed));
      if (to == from) {
        plan.waiting_for = wait.waiting_for.empty() ? "terminating pods to end" : wait.waiting_for;
        plan.replan_at = wait.replan_at;
      } else if (PodsDecide(rollout, target) && !rollout.snapshot.facts.pods_are_live) {
        return {{{ListPods{}, "new pods must wait for old ones that the cache may not know"}}};
      }
    }
    // The pods of a ReplicaSet that shrinks now are still there.
    if (to > from || !rollout.policy.count_terminating_pods) room -= to - from;

    if (create != nullptr || to != from ||
        !resize->annotations.Minus(target->annotations).empty()) {
      plan.steps.push_back(std::move(step));
    }
  }
  return plan;
}

}  // namespace deployment_controller::rollout

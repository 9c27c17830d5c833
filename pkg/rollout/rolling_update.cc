#include <algorithm>

#include "rollout/new_replica_set.h"
#include "rollout/room.h"
#include "rollout/strategies.h"

namespace deployment_controller::rollout {
namespace {

// Shrinks the other ReplicaSets, oldest first: unavailable replicas, then spare available ones.
Steps ShrinkOthers(const Rollout& rollout, const apps::ReplicaSet& target) {
  // The target's pods that are not available yet may never be, so they cannot replace any.
  int64_t budget = rollout.TotalSize() - rollout.Floor() - (target.size - target.status.available);
  // A restore has no reason to keep what never came up, which would only hold the good pods' room.
  if (&target != rollout.current) budget = std::max(budget, rollout.TotalSize());
  if (budget <= 0) return {};

  const ReplicaSets others = rollout.ActiveExcept(&target);
  std::vector<int64_t> sizes;
  Steps steps;
  const auto cut = [&](size_t i, int64_t by, std::string_view reason) {
    if (by <= 0) return;
    steps.push_back(rollout.ResizeTo(*others[i], sizes[i] - by, reason));
    std::get<Resize>(steps.back().action).from = ToCount(sizes[i]);
    sizes[i] -= by;
  };

  // A status that shows more available pods than the size lags: those pods are on their way out.
  int64_t spare = std::min(target.status.available, target.size) - rollout.Floor();
  for (const apps::ReplicaSet* other : others) {
    sizes.push_back(other->size);
    spare += std::min(other->status.available, other->size);
  }

  for (size_t i = 0; i < others.size() && budget > 0; ++i) {
    const int64_t unavailable = sizes[i] - others[i]->status.available;
    if (unavailable < 0) return steps;
    cut(i, std::min(unavailable, budget), "those replicas are not available anyway");
    budget -= unavailable;
  }
  for (size_t i = 0; i < others.size() && spare > 0; ++i) {
    const int64_t by = std::min(sizes[i], spare);
    cut(i, by, "enough pods are available without them");
    spare -= by;
  }
  return steps;
}

std::string WhatHoldsItUp(const Rollout& rollout, const apps::ReplicaSet& target) {
  if (target.status.available < target.size) {
    return "the pods of ReplicaSet " + target.id.name + " to become available (" +
           std::to_string(target.status.available) + " of " + std::to_string(target.size) + " are)";
  }
  if (target.size < rollout.desired && rollout.TotalSize() < rollout.Ceiling()) {
    return "terminating pods to end";
  }
  for (const apps::ReplicaSet* each : rollout.all) {
    if (each->status.replicas > each->size || (each != &target && each->size > 0)) {
      return "ReplicaSet " + each->id.name + " to stop its surplus pods";
    }
  }
  return {};
}

}  // namespace

Plan RollingUpdate(const Rollout& rollout, const apps::ReplicaSet* target, kube::WallTime now) {
  const int64_t size = target != nullptr ? target->size : 0;
  const int64_t wanted = std::min(size + std::max<int64_t>(SurgeRoom(rollout), 0), rollout.desired);
  if (target == nullptr) {
    return LimitGrowth(rollout, {CreateCurrent(rollout, wanted, "the template is new")}, now);
  }
  Plan resize;
  if (wanted != size) {
    const std::string_view reason =
        wanted > size ? "the surge ceiling leaves room" : "it has more than the replicas wanted";
    resize = LimitGrowth(rollout, {rollout.ResizeTo(*target, wanted, reason)}, now);
    if (!resize.steps.empty()) return resize;
  }
  if (Steps steps = ShrinkOthers(rollout, *target); !steps.empty()) return {std::move(steps)};
  if (!resize.waiting_for.empty()) return resize;
  return {.waiting_for = WhatHoldsItUp(rollout, *target)};
}

}  // namespace deployment_controller::rollout

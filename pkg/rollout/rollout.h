#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "rollout/plan.h"
#include "rollout/policy.h"
#include "rollout/snapshot.h"

namespace deployment_controller::rollout {

using ReplicaSets = std::vector<const apps::ReplicaSet*>;

// A snapshot in the planner's terms. It points into the snapshot, and lasts while that is
// unchanged. Counts are 64 bits wide, so that sums of any 32-bit sizes are exact.
struct Rollout {
  explicit Rollout(const Snapshot& from);

  const Snapshot& snapshot;
  const apps::Deployment& deployment;
  Policy policy;
  ReplicaSets all;                            // Claimed, oldest first.
  const apps::ReplicaSet* current = nullptr;  // The "new" ReplicaSet: the template's.
  int64_t desired = 0;
  int64_t max_surge = 0;
  int64_t max_unavailable = 0;

  int64_t Ceiling() const { return desired + max_surge; }
  int64_t Floor() const { return desired - max_unavailable; }
  int64_t TotalSize() const;

  // Both keep the order of `all`. Active ones have a size above 0.
  ReplicaSets Except(const apps::ReplicaSet* one) const;
  ReplicaSets ActiveExcept(const apps::ReplicaSet* one) const;

  const apps::ReplicaSet* Claimed(std::string_view name) const;

  // One above every old revision.
  int64_t NextRevision() const;

  // kDesiredReplicas and kMaxReplicas, as every resize writes them.
  apps::StringMap ReplicaAnnotations() const;
  Step ResizeTo(const apps::ReplicaSet& replica_set, int64_t size, std::string_view reason) const;
};

// The nearest count that the API can hold.
int32_t ToCount(int64_t count);

}  // namespace deployment_controller::rollout

#include "rollout/new_replica_set.h"
#include "rollout/room.h"
#include "rollout/scaling.h"
#include "rollout/strategies.h"

namespace deployment_controller::rollout {

Plan Recreate(const Rollout& rollout, const apps::ReplicaSet* target, kube::WallTime now) {
  Steps stops;
  for (const apps::ReplicaSet* other : rollout.ActiveExcept(target)) {
    stops.push_back(rollout.ResizeTo(*other, 0, "Recreate ends every other version first"));
  }
  if (!stops.empty()) return {std::move(stops)};

  // A version that already runs follows a change of replicas, as far as it may.
  if (IsScalingEvent(rollout)) return LimitGrowth(rollout, Scale(rollout, target), now);

  if (Plan wait = WaitForOtherVersions(rollout, target, now); !wait.waiting_for.empty())
    return wait;

  constexpr std::string_view kReason = "no other version has pods";
  if (target == nullptr) {
    return LimitGrowth(rollout, {CreateCurrent(rollout, rollout.desired, kReason)}, now);
  }
  if (target->size != rollout.desired) {
    return LimitGrowth(rollout, {rollout.ResizeTo(*target, rollout.desired, kReason)}, now);
  }
  if (target->status.available >= target->size) return {};
  return {.waiting_for = "the pods of ReplicaSet " + target->id.name + " to become available"};
}

}  // namespace deployment_controller::rollout

#include "rollout/traffic/route_goal.h"

#include <algorithm>

#include "rollout/identity/standstill.h"
#include "rollout/sizing/availability.h"
#include "rollout/traffic/step_sizes.h"

namespace deployment_controller::rollout {
namespace {

// The pods that a version must keep. Only available pods get requests.
int64_t PodsInUse(const Rollout& rollout, const apps::ReplicaSet& version) {
  const Traffic& traffic = rollout.snapshot.facts.router->traffic();
  // A gateway that objects may go on with its earlier weights. Only a way back does not wait for
  // it.
  const bool waits =
      !traffic.settled && rollout.canary.IsUnderWay() && &version == rollout.canary.stable;
  const int32_t share = waits ? kAllRequests : traffic.SideOf(version.id.name).most;
  return std::min(LastingPods(version), PodsFor(share, rollout.desired));
}

Wait RouteWait(const Rollout& rollout) {
  using Until = wait_for::Route::Until;
  const Traffic& traffic = rollout.snapshot.facts.router->traffic();
  if (!traffic.accepted || !traffic.objection.empty()) return wait_for::Route{Until::kAcceptance};
  return wait_for::Route{traffic.settled ? Until::kEndpoints : Until::kDrain};
}

Goal StepGoal(const Rollout& rollout, const Course& course, RoutedStep target) {
  const Router& router = *rollout.snapshot.facts.router;
  const apps::ReplicaSet& stable = *rollout.canary.stable;
  const apps::ReplicaSet& canary = *rollout.current;
  const bool in_place =
      ControlsRequests(rollout, course) && router.Has(course.split) && router.traffic().settled;
  // Until then, a new canary pod would get requests through the user's Services.
  const bool has_share =
      router.traffic().SideOf(canary.id.name).share > 0 && ControlsRequests(rollout, course);
  const bool may_grow = (in_place || has_share) && (canary.size > 0 || LastingPods(stable) > 0);
  if (!may_grow) target.canary = std::min<int64_t>(target.canary, canary.size);

  const int64_t lacking = rollout.desired - std::min(target.canary, LastingPods(canary));
  const bool is_held =
      rollout.canary.step() == nullptr || Standstill(rollout) || rollout.desired == 0;
  return {.target = &canary,
          .sizes = {{&stable, std::max({target.stable, lacking, PodsInUse(rollout, stable)}),
                     "stable has the replicas that the canary lacks"},
                    {&canary, std::max(target.canary, PodsInUse(rollout, canary)),
                     "the step asks for more canary pods"}},
          .pace = Pace::kSideBySide,
          .floor = rollout.desired,
          .hold = is_held || (in_place && course.split.other_share == target.share)
                      ? HoldOf(rollout)
                      : RouteWait(rollout)};
}

Goal WithdrawalGoal(const Rollout& rollout) {
  Sizes sizes = EveryReplicaTo(rollout.canary.stable, rollout);
  sizes.front().reason = "stable has the replicas that the canary lacks";
  return {.target = rollout.current,
          .sizes = std::move(sizes),
          .pace = Pace::kSideBySide,
          .floor = rollout.Floor(),
          .hold = HoldOf(rollout)};
}

// At a standstill, no later goal takes out the pods above the ceiling that a version with requests
// has kept. So a version without requests gives them up.
void FitUnderCeiling(const Rollout& rollout, const Split& split, Sizes& sizes) {
  const Traffic& traffic = rollout.snapshot.facts.router->traffic();
  if (traffic.by_pods > 0 || traffic.SideOf(split.other).most > 0) return;
  int64_t excess = -rollout.Ceiling();
  for (const Size& each : sizes) excess += each.replicas;
  for (Size& each : sizes) {
    if (each.replica_set != nullptr && each.replica_set->id.name == split.other)
      each.replicas -= std::clamp<int64_t>(excess, 0, each.replicas);
  }
}

}  // namespace

Goal RouteGoal(const Rollout& rollout, const Course& course, Goal otherwise) {
  if (course.step) return StepGoal(rollout, course, *course.step);
  Goal goal = course.withdraws ? WithdrawalGoal(rollout) : std::move(otherwise);
  // While the shares follow the pods, a pod that goes early would swamp the others.
  if (!course.split.other.empty() && rollout.max_surge > 0) goal.floor = rollout.desired;

  bool keeps_pods = false;
  for (Size& each : goal.sizes) {
    const int64_t in_use = each.replica_set != nullptr ? PodsInUse(rollout, *each.replica_set) : 0;
    keeps_pods = keeps_pods || in_use > each.replicas;
    each.replicas = std::max(each.replicas, in_use);
  }
  if (!keeps_pods) return goal;
  goal.hold = RouteWait(rollout);
  if (Standstill(rollout)) FitUnderCeiling(rollout, course.split, goal.sizes);
  if (rollout.deployment.recreate) {
    std::erase_if(goal.sizes, [](const Size& each) {
      return each.replica_set == nullptr || each.replicas >= each.replica_set->size;
    });
    for (Size& each : goal.sizes) each.reason = "no request needs those pods";
    goal.pace = Pace::kAtOnce;
  } else if (goal.pace == Pace::kAtOnce) {
    goal.pace = Pace::kSideBySide;
  }
  return goal;
}

}  // namespace deployment_controller::rollout

#include "rollout/traffic/course.h"

#include <algorithm>
#include <tuple>

#include "rollout/identity/standstill.h"
#include "rollout/sizing/availability.h"
#include "rollout/traffic/route_needs.h"

namespace deployment_controller::rollout {
namespace {

using Version = const apps::ReplicaSet;

bool IsAtPreview(const Canary& canary) {
  return canary.present_step && canary.present_step->unit == CanaryStep::Unit::kPreview;
}

class Navigator {
 public:
  Navigator(const Rollout& rollout, const Traffic& traffic)
      : rollout_(rollout), canary_(rollout.canary), traffic_(traffic) {}

  std::optional<Course> Choose() const {
    Version* stable =
        canary_.HoldsBack() && rollout_.current != nullptr && !rollout_.deployment.deleting
            ? canary_.stable
            : nullptr;
    if (IsAtRoutedStep()) return TowardStep(*canary_.stable, *rollout_.current);
    const bool needs_pin = stable != nullptr && RoutesBySelector(rollout_) && !IsSelected(*stable);
    // A step that goes by pods needs no Service of ours, but its Job needs one that reaches only
    // the canary.
    const bool is_tested = stable != nullptr && canary_.IsUnderWay() && canary_.step() != nullptr &&
                           !canary_.step()->cron_job.empty() && RoutesBySelector(rollout_);
    if (!traffic_.engaged && !needs_pin && !is_tested) return std::nullopt;
    Course course = rollout_.deployment.deleting ? Course() : WayOut();
    if (is_tested && course.split == Split())
      course.split = {
          .keeper = stable->id.name, .other = rollout_.current->id.name, .needs_services = true};
    return course;
  }

 private:
  bool IsAtRoutedStep() const {
    Version* stable = canary_.stable;
    Version* current = rollout_.current;
    if (!canary_.IsUnderWay() || !canary_.HoldsBack() || stable == nullptr || current == nullptr)
      return false;
    const bool can_route = !RoutesOf(rollout_).empty() && CanShift(rollout_) &&
                           !traffic_.unfaithful && !rollout_.deployment.deleting &&
                           canary_.present_step && UsesRouter(rollout_, *canary_.present_step);
    // Other versions must have gone first, since a split has only two sides.
    if (!can_route || rollout_.TotalSize() > int64_t{stable->size} + current->size) return false;
    if (canary_.stable_is_down) return SideOf(*current).share == kAllRequests;
    return traffic_.engaged ||
           (canary_.problem.empty() && !Standstill(rollout_) && LastingPods(*stable) > 0);
  }

  Course TowardStep(Version& stable, Version& canary) const {
    const RoutedStep target = TargetOfStep(canary, OpenShare(stable, canary));
    Course course{{stable.id.name, canary.id.name}, target};
    // Without a ready pod of stable, every request needs the canary's pods.
    if (LastingPods(stable) == 0 && LastingPods(canary) > 0 && SideOf(canary).share < kAllRequests)
      return course;

    const int32_t share = RoutesBySelector(rollout_) ? ShareBySelector(stable, canary, target)
                                                     : ShareByWeights(stable, canary, target);
    course.split.admits_testers = rollout_.policy.testers.has_value();
    course.split.other_share = share;
    course.split.keeper_share = kAllRequests - share;
    const bool may_pin = IsAtPreview(canary_) || RoutesBySelector(rollout_);
    const bool stable_can_carry = IsFull(stable) || LastingPods(canary) == 0;
    course.split.exclusive =
        share == 0 ? traffic_.pinned == stable.id.name || (may_pin && stable_can_carry)
                   : RoutesBySelector(rollout_);
    // Without a pin, the shares are only for a route that the plan has named before. That must not
    // swamp a stable version which has shrunk.
    if (RoutesBySelector(rollout_) && !course.split.exclusive && traffic_.pinned.empty() &&
        IsSelected(stable) && IsSelected(canary)) {
      course.split.keeper_share = AwayFrom(canary, stable).keeper_share;
      course.split.needs_services = true;
    }
    return course;
  }

  RoutedStep TargetOfStep(Version& canary, int32_t present_share) const {
    const int64_t replicas = rollout_.desired;
    RoutedStep target =
        WithRoute(canary_.present_step.value_or(CanaryStep()), replicas, rollout_.max_surge);
    if (canary_.step() != nullptr && (!Standstill(rollout_) || canary_.HasReachedStep()))
      return target;
    // A plan that cannot be followed releases nothing further, and nor does a paused one. After a
    // scale-down, the pods that stable needs for its share come before the canary's.
    target.share = std::min(target.share, present_share);
    const int64_t room = rollout_.Ceiling() - PodsFor(kAllRequests - target.share, replicas);
    target.canary = std::min({target.canary, int64_t{canary.size}, room});
    target.stable = std::min(rollout_.Ceiling() - target.canary, replicas);
    return target;
  }

  // The canary gains in as few writes as possible. It loses at once.
  int32_t ShareByWeights(Version& stable, Version& canary, const RoutedStep& target) const {
    // A new rule that still goes by pods is no reason to give the canary more in the shifted ones.
    const int32_t shifted = SideOf(canary).share;
    const int32_t present = std::min(OpenShare(stable, canary),
                                     shifted > 0 ? std::max(shifted, target.share) : kAllRequests);
    const int32_t next = NextShare(present, target.share, PodsOf(stable, canary), rollout_.desired);
    // A preview is shown to callers inside the cluster only once it is down to its next size.
    const bool is_oversized =
        !traffic_.pinned.empty() &&
        std::max<int64_t>(canary.size, SideOf(canary).endpoints) > target.canary;
    const bool has_grown =
        canary.size >= target.canary || rollout_.TotalSize() >= rollout_.Ceiling();
    const bool may_gain = has_grown && traffic_.settled && traffic_.objection.empty() &&
                          LastingPods(canary) == canary.size && HasEndpoints(canary, next) &&
                          !is_oversized;
    if (may_gain) return next;
    const int32_t kept = std::min(next, present);
    return HasEndpoints(canary, kept) ? kept : std::min(kept, SideOf(canary).share);
  }

  int32_t ShareBySelector(Version& stable, Version& canary, const RoutedStep& target) const {
    if (target.share < kAllRequests || LastingPods(canary) == 0) return 0;
    const bool stays = traffic_.pinned == canary.id.name &&
                       (!IsFull(stable) || 2 * LastingPods(canary) >= rollout_.desired);
    return stays || (IsFull(canary) && HasEndpoints(canary, kAllRequests)) ? kAllRequests : 0;
  }

  Course WayOut() const {
    Version* keeper = Keeper();
    if (keeper == nullptr) return {};
    Course course{.withdraws = canary_.HoldsBack() && !canary_.IsAborted() &&
                               !canary_.problem.empty() && rollout_.current != nullptr &&
                               LastingPods(*keeper) > 0 && !rollout_.deployment.recreate};
    if (Version* other = Unwanted(*keeper)) {
      course.split = AwayFrom(*other, *keeper);
      const Split by_pods{keeper->id.name, other->id.name};
      if (course.split == by_pods && !IsUnreleased(*other)) course.split = {};
    } else if (!IsSelected(*keeper) && !canary_.stable_is_down) {
      // The user's own routing would have no endpoints.
      course.split = {.keeper = keeper->id.name,
                      .keeper_share = kAllRequests,
                      .exclusive = !traffic_.pinned.empty() || RoutesBySelector(rollout_)};
    }
    return course;
  }

  // The version that is to have the requests until the route is the user's again.
  Version* Keeper() const {
    if (canary_.HoldsBack()) return canary_.stable;
    Version* current = rollout_.current;
    if (current != nullptr && IsSide(*current)) return current;
    Version* best = nullptr;
    for (Version* each : rollout_.all) {
      if (IsSide(*each) && !IsUnreleased(*each) &&
          (best == nullptr || LastingPods(*each) >= LastingPods(*best)))
        best = each;
    }
    return current != nullptr && best != nullptr && !IsSelected(*best) ? current : best;
  }

  // A version that has pods which the user's own routing must not reach yet.
  Version* Unwanted(Version& keeper) const {
    const auto rank = [&](Version* each) { return std::tuple(SideOf(*each).share, each->size); };
    Version* worst = nullptr;
    for (Version* each : rollout_.Except(&keeper)) {
      const int64_t pods = std::max<int64_t>(each->size, SideOf(*each).endpoints);
      // A preview stays hidden even if somebody has deleted its Service.
      const bool is_hidden = traffic_.pinned == keeper.id.name && IsUnreleased(*each);
      if (!(IsSide(*each) || is_hidden) || pods == 0 || MayGoOnByPods(*each, pods, keeper))
        continue;
      if (worst == nullptr || rank(each) > rank(worst)) worst = each;
    }
    return worst;
  }

  bool MayGoOnByPods(Version& version, int64_t pods, Version& keeper) const {
    const CanaryStep* step = canary_.step();
    if (&version != rollout_.current || step == nullptr || UsesRouter(rollout_, *step))
      return false;
    return traffic_.pinned != keeper.id.name || pods <= step->PodsOf(rollout_.desired);
  }

  // One write takes the requests from `other`. What `keeper` cannot carry yet goes through the
  // user's Services, where the shares follow the pods with no further write.
  Split AwayFrom(Version& other, Version& keeper) const {
    Split split{keeper.id.name, other.id.name};
    const ServingPods pods = PodsOf(keeper, other);
    const bool any_serves =
        std::ranges::any_of(rollout_.all, [](Version* each) { return LastingPods(*each) > 0; });
    const bool keeper_is_lost =
        pods.stable == 0 && (any_serves || canary_.stable_is_down || !canary_.Applies());
    if (!IsSelected(keeper) || !IsSelected(other)) return InStages(other, keeper);
    if (keeper_is_lost) return canary_.stable_is_down ? Split() : split;

    const bool can_carry =
        pods.canary == 0 || (IsFull(keeper) && HasEndpoints(keeper, kAllRequests));
    const bool is_free_to_go = SideOf(other).most == 0 && !Standstill(rollout_);
    if (can_carry && !is_free_to_go) {
      split.keeper_share = kAllRequests;
    } else if (SideOf(other).share == 0) {
      split.keeper_share = SideOf(keeper).share;
    } else {
      const int64_t by_pods = ShareOf(other, keeper) * (pods.stable + pods.canary) / pods.canary;
      split.keeper_share =
          kAllRequests - static_cast<int32_t>(std::min<int64_t>(by_pods, kAllRequests));
    }
    split.exclusive = traffic_.pinned == keeper.id.name || (!traffic_.pinned.empty() && can_carry);
    if (split.exclusive) split.keeper_share = kAllRequests;
    // Our Services are then no longer fit for requests. But an abort raises no share even so.
    if (traffic_.unfaithful && !(canary_.IsAborted() && SideOf(keeper).share > 0))
      split.keeper_share = 0;
    return split;
  }

  // The user's Services do not select both versions, so our own shares must follow the pods.
  Split InStages(Version& other, Version& keeper) const {
    if (!CanShift(rollout_) && !IsFull(keeper)) return {};
    const ServingPods pods = PodsOf(keeper, other);
    const bool exclusive = !traffic_.pinned.empty();
    // A pin moves all requests at once, and there is no room for both versions at full size.
    if (RoutesBySelector(rollout_) && rollout_.max_surge < rollout_.desired && pods.stable > 0 &&
        IsSelected(keeper))
      return {};
    int32_t share = NextShare(ShareOf(other, keeper), 0, pods, rollout_.desired);
    if (pods.canary > 0 && !HasEndpoints(keeper, kAllRequests - share))
      share = std::max(share, SideOf(other).share);
    if (exclusive && share > 0) share = traffic_.pinned == other.id.name ? kAllRequests : 0;
    if (pods.stable == 0 && pods.canary > 0) share = kAllRequests;
    return {keeper.id.name, other.id.name, kAllRequests - share, share, exclusive};
  }

  // What the canary may have without a gain. While a backend warms up, that is its share of the
  // pods.
  int32_t OpenShare(Version& stable, Version& canary) const {
    const int64_t pods = traffic_.by_pods > 0 && traffic_.pinned.empty() ? LastingPods(canary) : 0;
    const int64_t by_pods = pods > 0 ? kAllRequests * pods / (pods + LastingPods(stable)) : 0;
    return std::max(ShareOf(canary, stable), static_cast<int32_t>(by_pods));
  }

  // What `version` gets now, by our weights and through the user's Services together.
  int32_t ShareOf(Version& version, Version& beside) const {
    const int64_t own = LastingPods(version);
    int64_t by_pods = own > 0 ? traffic_.by_pods * own / (own + LastingPods(beside)) : 0;
    if (!traffic_.pinned.empty())
      by_pods = traffic_.pinned == version.id.name ? traffic_.by_pods : 0;
    return static_cast<int32_t>(std::max<int64_t>(SideOf(version).share, by_pods));
  }

  static ServingPods PodsOf(Version& stable, Version& canary) {
    return {LastingPods(stable), LastingPods(canary)};
  }
  TrafficSide SideOf(Version& version) const { return traffic_.SideOf(version.id.name); }
  bool IsSide(Version& version) const { return traffic_.sides.contains(version.id.name); }
  bool IsSelected(Version& version) const { return traffic_.IsSelected(version.id.name); }
  bool IsFull(Version& version) const { return LastingPods(version) >= rollout_.desired; }
  bool HasEndpoints(Version& version, int32_t share) const {
    return SideOf(version).endpoints >=
           std::min(LastingPods(version), PodsFor(share, rollout_.desired));
  }

  const Rollout& rollout_;
  const Canary& canary_;
  const Traffic& traffic_;
};

}  // namespace

std::optional<Course> CourseOf(const Rollout& rollout) {
  const Router* router = rollout.snapshot.facts.router.get();
  if (router == nullptr || !rollout.policy.follows_plans) return std::nullopt;
  return Navigator(rollout, router->traffic()).Choose();
}

bool ControlsRequests(const Rollout& rollout, const Course& course) {
  const Router& router = *rollout.snapshot.facts.router;
  if (!course.step || router.traffic().by_pods > 0) return false;
  return !IsAtPreview(rollout.canary) || (course.split.exclusive && router.Has(course.split));
}

}  // namespace deployment_controller::rollout

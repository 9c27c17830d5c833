#include "rollout/scaling.h"

#include <algorithm>

#include "rollout/annotations.h"

namespace deployment_controller::rollout {
namespace {

// How much a ReplicaSet must change to keep its share of the total.
int64_t WishOf(const apps::ReplicaSet& replica_set, const Rollout& rollout) {
  if (rollout.desired == 0) return -replica_set.size;
  int64_t previous = ReplicaAnnotation(replica_set, kMaxReplicas).value_or(0);
  if (previous == 0) previous = rollout.deployment.status.counts.replicas;
  if (previous <= 0) return 0;

  const int64_t product = replica_set.size * rollout.Ceiling();  // Under 2^31 * 2^32.
  const int64_t share = product / previous + (2 * (product % previous) >= previous ? 1 : 0);
  return ToCount(share) - replica_set.size;
}

Steps ScaleProportionally(const Rollout& rollout, ReplicaSets ranked) {
  const int64_t difference = (rollout.desired == 0 ? 0 : rollout.Ceiling()) - rollout.TotalSize();
  // Among equals, the newest gains first and the oldest loses first.
  if (difference > 0) std::reverse(ranked.begin(), ranked.end());
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto* a, const auto* b) { return a->size > b->size; });

  std::vector<int64_t> sizes;
  int64_t remainder = difference;
  for (const apps::ReplicaSet* each : ranked) {
    const int64_t wish = remainder == 0 ? 0 : WishOf(*each, rollout);
    const int64_t grant = difference > 0 ? std::min(wish, remainder) : std::max(wish, remainder);
    sizes.push_back(each->size + grant);
    remainder -= grant;
  }
  sizes.front() += remainder;

  Steps steps;
  for (size_t i = 0; i < ranked.size(); ++i) {
    steps.push_back(rollout.ResizeTo(*ranked[i], sizes[i], "it keeps its share of the replicas"));
  }
  // Those that shrink go first, so that the total never passes the ceiling on the way.
  std::stable_partition(steps.begin(), steps.end(), [](const Step& step) {
    return std::get<Resize>(step.action).to < std::get<Resize>(step.action).from;
  });
  return steps;
}

bool IsSaturated(const apps::ReplicaSet* replica_set, const Rollout& rollout) {
  return replica_set != nullptr && replica_set->size == rollout.desired &&
         replica_set->status.available == rollout.desired &&
         ReplicaAnnotation(*replica_set, kDesiredReplicas) == rollout.desired;
}

}  // namespace

bool SizedForOtherReplicas(const apps::ReplicaSet& replica_set, const Rollout& rollout) {
  return ReplicaAnnotation(replica_set, kDesiredReplicas).value_or(rollout.desired) !=
         rollout.desired;
}

bool IsScalingEvent(const Rollout& rollout) {
  return std::any_of(rollout.all.begin(), rollout.all.end(), [&](const apps::ReplicaSet* each) {
    return each->size > 0 && SizedForOtherReplicas(*each, rollout);
  });
}

Steps Scale(const Rollout& rollout, const apps::ReplicaSet* preferred) {
  if (rollout.all.empty()) return {};
  ReplicaSets active = rollout.ActiveExcept(nullptr);

  if (active.size() <= 1) {
    if (preferred == nullptr) preferred = rollout.all.back();
    const apps::ReplicaSet& only = active.empty() ? *preferred : *active.front();
    // At the right size, a stale annotation would still be a scaling event, and for ever.
    if (only.size == rollout.desired && !IsScalingEvent(rollout)) return {};
    return {
        rollout.ResizeTo(only, rollout.desired, "it is the only version, and follows replicas")};
  }
  if (IsSaturated(rollout.current, rollout)) {
    Steps steps;
    for (const apps::ReplicaSet* old : rollout.ActiveExcept(rollout.current)) {
      steps.insert(steps.begin(), rollout.ResizeTo(*old, 0, "the new version has every replica"));
    }
    return steps;
  }
  if (rollout.deployment.recreate) return {};
  return ScaleProportionally(rollout, std::move(active));
}

}  // namespace deployment_controller::rollout

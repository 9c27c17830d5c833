#include "rollout/planner/view.h"

#include <algorithm>
#include "rollout/identity/ownership.h"
#include "rollout/identity/template_identity.h"
#include "rollout/release/canary_view.h"

namespace deployment_controller::rollout {
namespace {

int64_t Resolve(apps::CountOrPercent amount, int64_t of, bool round_up) {
  if (!amount.percent) return amount.value;
  return ToCount((amount.value * of + (round_up ? 99 : 0)) / 100);
}

struct Limits {
  int64_t max_surge = 0;
  int64_t max_unavailable = 0;
};

Limits LimitsOf(const apps::Deployment& deployment) {
  if (deployment.recreate) return {};
  const int64_t desired = deployment.replicas;
  const int64_t surge = Resolve(deployment.max_surge, desired, /*round_up=*/true);
  const int64_t unavailable = Resolve(deployment.max_unavailable, desired, /*round_up=*/false);
  // If both were 0, a rollout could never take its first step.
  return {surge, std::min(surge == 0 && unavailable == 0 ? 1 : unavailable, desired)};
}

}  // namespace

Rollout ViewOf(const Snapshot& snapshot) {
  return ViewOf(snapshot, PolicyOf(*snapshot.deployment, snapshot.ns.get()));
}

Rollout ViewOf(const Snapshot& snapshot, const Policy& in_effect) {
  const apps::Deployment& deployment = *snapshot.deployment;
  ReplicaSets claimed = ClaimedIn(snapshot);
  const apps::ReplicaSet* current = FindCurrent(snapshot, claimed);
  const Limits limits = LimitsOf(deployment);
  Rollout rollout{snapshot, deployment,          in_effect,        std::move(claimed),
                  current,  deployment.replicas, limits.max_surge, limits.max_unavailable};
  rollout.canary = CanaryOf(rollout);
  return rollout;
}

}  // namespace deployment_controller::rollout

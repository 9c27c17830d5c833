#include "controller/pass/pass.h"

#include <algorithm>

#include "rollout/planner/update_hints.h"
#include "rollout/planner/view.h"

namespace deployment_controller::controller {

rollout::Rollout Pass::View() {
  // The other controller does not know our annotations, so we must not expect it to follow them.
  rollout::Policy policy;
  if (!write_policy.yields) policy = rollout::PolicyOf(*snapshot.deployment, snapshot.ns.get());
  policy.follows_plans = write_policy.RunsRollouts();
  rollout::Rollout rollout = rollout::ViewOf(snapshot, policy);
  UpdateHints(rollout, /*observing=*/!write_policy.plans_rollouts, clock.Wall(), clock.Steady(),
              snapshot.hints);
  return rollout;
}

void Pass::ForgetReplacedProgressing() {
  if (snapshot.hints.progressing_generation != snapshot.Applied().status.observed_generation)
    snapshot.hints.progressing_template.reset();
}

void Pass::WakeAt(std::optional<apps::Timestamp> moment, kube::workqueue::Lane in_lane) {
  if (!moment) return;
  // The delay is limited while it is still in seconds: a distant moment overflows nanoseconds.
  const kube::WallTime now = clock.Wall();
  const apps::Timestamp second = kube::api::ToTimestamp(now);
  report.WakeAfter(
      std::min<std::chrono::seconds>(*moment - second, std::chrono::hours(24)) - (now - second),
      in_lane);
}

}  // namespace deployment_controller::controller

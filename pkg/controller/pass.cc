#include "controller/pass.h"

#include <algorithm>

namespace deployment_controller::controller {

rollout::Rollout Pass::View() const {
  rollout::Rollout rollout(snapshot);
  // The other controller does not know our annotations, so we must not expect it to follow them.
  if (policy.yields) rollout.policy = {};
  return rollout;
}

void Pass::WakeAt(std::optional<apps::Timestamp> moment) {
  if (!moment) return;
  // The delay is limited while it is still in seconds: a distant moment overflows nanoseconds.
  const kube::WallTime now = clock.Wall();
  const apps::Timestamp second = kube::api::ToTimestamp(now);
  WakeAfter(std::min<std::chrono::seconds>(*moment - second, std::chrono::hours(24)) -
            (now - second));
}

}  // namespace deployment_controller::controller

#include "controller/pass_state.h"

#include <algorithm>

namespace deployment_controller::controller {

rollout::Rollout PassState::View() const {
  rollout::Rollout rollout(snapshot);
  // The other controller knows nothing of our annotations, so what they ask is not its work.
  if (yielding) rollout.policy = {};
  return rollout;
}

void PassState::Announce(rollout::Notice notice) {
  executor.effects().events.push_back(std::move(notice));
}

void PassState::AgainIn(kube::Duration delay) {
  result.again = std::min(result.again.value_or(delay), delay);
}

void PassState::AgainAt(std::optional<apps::Timestamp> moment) {
  if (!moment) return;
  // In seconds first, since a far moment overflows nanoseconds.
  const kube::WallTime now = clock.Wall();
  const auto whole =
      std::min<std::chrono::seconds>(*moment - kube::api::ToTimestamp(now), std::chrono::hours(24));
  AgainIn(whole - (now - kube::api::ToTimestamp(now)));
}

}  // namespace deployment_controller::controller

#include "rollout/release/backups.h"

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "rollout/records/annotations.h"

namespace deployment_controller::rollout {
namespace {

// A Deployment that was exported alone starts this much later.
constexpr std::chrono::seconds kLongestWaitForBackup(10);

}  // namespace

std::optional<wait_for::RestOfBackup> WaitForRestOfBackup(const Rollout& rollout,
                                                          kube::WallTime now) {
  const apps::Deployment& deployment = rollout.deployment;
  // An edit shows that somebody has taken the Deployment in hand.
  if (rollout.current != nullptr || !rollout.policy.plan || deployment.generation > 1)
    return std::nullopt;
  // A first revision has no stable version to wait for.
  const int64_t revision = ParseInteger(deployment.annotations.Get(kRevision)).value_or(0);
  if (revision < std::max<int64_t>(rollout.NextRevision(), 2)) return std::nullopt;

  std::chrono::seconds longest = kLongestWaitForBackup;
  if (deployment.deadline) longest = std::min(longest, *deployment.deadline / 2);
  // The age is by the apiserver's clock, and one that is far ahead of ours must not hold us up.
  const std::chrono::seconds age = kube::api::ToTimestamp(now) - deployment.created;
  if (std::chrono::abs(age) >= longest) return std::nullopt;
  return wait_for::RestOfBackup{deployment.created + longest};
}

}  // namespace deployment_controller::rollout

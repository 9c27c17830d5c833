#include "rollout/identity/standstill.h"

#include "rollout/identity/new_replica_set.h"

namespace deployment_controller::rollout {

std::optional<Wait> Standstill(const Rollout& rollout) {
  if (rollout.deployment.paused) return wait_for::Resume{};
  if (const auto& config = rollout.snapshot.config.wait) return *config;
  if (SelectorPinsHash(rollout)) return wait_for::FreeHashLabel{};
  return std::nullopt;
}

}  // namespace deployment_controller::rollout

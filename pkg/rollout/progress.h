#pragma once

#include <optional>

#include "rollout/rollout.h"

namespace deployment_controller::rollout {

// Brings the Progressing condition in `status`, whose counts are already new, up to date.
// Returns the moment at which the deadline will have passed, while it runs.
std::optional<apps::Timestamp> UpdateProgressing(const Rollout& rollout, apps::Timestamp now,
                                                 apps::DeploymentStatus& status);

}  // namespace deployment_controller::rollout

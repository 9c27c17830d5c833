#pragma once

#include <vector>
#include "rollout/model/rollout.h"
#include "rollout/records/event.h"

namespace deployment_controller::rollout {

// The standing Warnings about the config annotation and its ConfigMaps.
std::vector<Event> ConfigWarnings(const Rollout& rollout);

}  // namespace deployment_controller::rollout

#pragma once

#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

// Requires of a cluster in which nothing moves any more that each Deployment has converged, or is
// rightly paused, timed out or restored.
void CheckSettled(World& world);

}  // namespace deployment_controller::simulation

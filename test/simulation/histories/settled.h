#pragma once

#include "test/simulation/model/world.h"

namespace kube::simulation {

// Requires of a cluster in which nothing moves any more that each Deployment has converged, or is
// rightly paused, timed out or restored.
void CheckSettled(World& world);

}  // namespace kube::simulation

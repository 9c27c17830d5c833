#pragma once

#include <string_view>

#include "test/simulation/model/world.h"

// Another writer of Deployments' status. It touches no ReplicaSet, so the work stays ours to do.
namespace deployment_controller::simulation {

inline constexpr std::string_view kRival = "rival";  // Its field manager.

// Advances observedGeneration, and counts the pods of the present template as a controller would.
// It does nothing if the generation is already observed.
void AnswerAsRival(World& world, DeploymentRecord& deployment);

// Stores an observedGeneration above the generation, as a status from a backup may have.
void RestoreStatusFromBackup(World& world, DeploymentRecord& deployment);

}  // namespace deployment_controller::simulation

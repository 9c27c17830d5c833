#pragma once

#include "test/simulation/model/world.h"

// Kubernetes' ReplicaSet controller and its garbage collectors. A function that returns a bool
// tells whether it has found anything to do.
namespace deployment_controller::simulation {

// Takes one ReplicaSet through one third of a sync. A sync reads the ReplicaSet, then creates or
// deletes pods, and then reports the status.
void StepReplicaSetController(World& world);

// Takes every ReplicaSet through a whole sync.
bool SyncReplicaSets(World& world);

// Deletes or orphans one object whose owner is gone, or deletes one surplus failed pod.
bool CollectGarbage(World& world);

}  // namespace deployment_controller::simulation

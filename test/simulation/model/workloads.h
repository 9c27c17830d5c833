#pragma once

#include "test/simulation/model/world.h"

// The rest of Kubernetes: the ReplicaSet controller, the kubelets and the garbage collector.
// Those that return a bool tell whether they found anything to do.
namespace deployment_controller::simulation {

// One third of a sync: read the ReplicaSet, create or delete pods, or report the status.
void StepReplicaSetController(World& world);
bool SyncReplicaSets(World& world);

// Each pod moves one stage on, with this chance: to ready, to available or, if deleted, to its end.
bool RunKubelets(World& world, int percent);

// A pod fails, is evicted or turns unready.
void HarmPod(World& world);

// Deals with one object.
bool CollectGarbage(World& world);

}  // namespace deployment_controller::simulation

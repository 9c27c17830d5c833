#pragma once

#include <string>

#include "test/simulation/model/world.h"

// What people and autoscalers do to the Deployment "web" of a namespace.
namespace deployment_controller::simulation {

// Returns null if the namespace has no Deployment, or if that is being deleted.
DeploymentRecord* LiveDeployment(World& world, const std::string& ns);

DeploymentRecord& CreateDeployment(World& world, const std::string& ns);

// Creates a Deployment that has finished its rollout under the built-in controller.
void InheritDeployment(World& world, const std::string& ns);

// Gives a new Deployment the ReplicaSet, pods and status that the built-in controller would.
void FinishAsBuiltIn(World& world, DeploymentRecord& record);

// Picks another image, or adds or removes one field. The edit sometimes changes other settings too.
void EditTemplate(World& world, DeploymentRecord& deployment);

// Sets another number of replicas, which is at least `fewest`.
void Autoscale(World& world, DeploymentRecord& deployment, int32_t fewest);

// Deletes a ReplicaSet, relabels one, or creates one that has no owner.
void MeddleWithReplicaSets(World& world, const std::string& ns);

// As `kubectl delete --cascade=orphan`. The Deployment stays until the garbage is collected.
void DeleteKeepingReplicaSets(World& world, DeploymentRecord& deployment);

// As `kubectl replace --force --cascade=orphan`. The new Deployment has the same spec, and finds
// the ReplicaSets without an owner. `deployment` is gone afterwards.
void ReplaceDeployment(World& world, DeploymentRecord& deployment);

// Makes any one edit to the Deployment or its ReplicaSets. If the Deployment is gone, it is created
// again.
void EditAnything(World& world, const std::string& ns);

}  // namespace deployment_controller::simulation

#pragma once

#include <string>

#include "test/simulation/model/world.h"

// What people do to the Deployment "web" of a namespace.
namespace deployment_controller::simulation {

DeploymentRecord& CreateDeployment(World& world, const std::string& ns);

// One that has finished its rollout under the built-in controller.
void InheritDeployment(World& world, const std::string& ns);

// Gives a new Deployment the ReplicaSet, pods and status that the built-in controller would.
void FinishAsBuiltIn(World& world, DeploymentRecord& record);

void EditTemplate(World& world, DeploymentRecord& deployment);

// Any one edit, to it or to a ReplicaSet. Creates it again if it is gone.
void EditAnything(World& world, const std::string& ns);

}  // namespace deployment_controller::simulation

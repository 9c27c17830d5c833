#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "test/simulation/model/world.h"

// What people do who release with canary plans.
namespace deployment_controller::simulation {

// A plan of one to three steps. Now and then it has bad syntax.
std::string ChoosePlan(World& world);

// Sets or removes the annotation for testers, to suit the route, where the history has those.
void ChooseTesters(World& world, apps::Deployment& deployment);

// Sets or removes the annotations for the route and the checks, where the history has those.
void ChooseRouteAndChecks(World& world, apps::Deployment& deployment);

// Sets or removes the default plan of a Namespace.
void SetDefaultPlan(World& world, const std::string& ns, std::optional<std::string_view> plan);

// Sets, shortens, removes or turns off the Deployment's plan, or changes its Namespace's.
void EditPlan(World& world, DeploymentRecord& deployment);

// The ReplicaSet with the latest revision, or null.
ReplicaSetRecord* LatestRevision(World& world, const apps::Deployment& deployment);

// Gives a command for the place where the plan is now. Returns false if there has never been one.
bool GiveCommand(World& world, const DeploymentRecord& deployment, std::string_view verb);

// Gives any command, whether or not it has something to act on. It may name an earlier place, have
// expired, or be an earlier command again. The sender may also withdraw the last one.
void GiveAnyCommand(World& world, const DeploymentRecord& deployment);

// Sends the latest revision its last command again, if it has had one.
void ReplayLastCommand(World& world, const DeploymentRecord& deployment);

// Deletes or garbles the record of the latest revision, or makes it name itself as stable.
void DamageRecord(World& world, const apps::Deployment& deployment);

// As `kubectl rollout undo`, which takes the template and all annotations from `source`, our
// records and commands included.
void UndoWithKubectl(World& world, DeploymentRecord& deployment, ReplicaSetRecord& source);

// Does any one of those things. It may also put the route back, or change what the checks find.
void ManageRelease(World& world, DeploymentRecord& deployment);

}  // namespace deployment_controller::simulation

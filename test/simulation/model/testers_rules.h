#pragma once

#include <string>

#include "test/simulation/model/pass_view.h"
#include "test/simulation/model/world.h"

// The referee's rules for testers. As in traffic_rules.h, endpoints count as the pass was shown
// them, and what the controller has written counts as it really is.
namespace deployment_controller::simulation {

// The controller has just changed the rules of a route.
void CheckTestersWritten(World& world, const PassView& view, const traffic::Route& before,
                         const HttpRouteRecord& route);

// The controller takes away the Service `twin`, or its last pod.
void CheckTestersHaveLeft(World& world, const std::string& ns, const std::string& twin);

// A pass has ended that was allowed to write, and in which nothing failed or waited.
void CheckTestersAreServed(World& world, const PassView& view);

// Whether the route has exactly the testers' rules that the Deployment asks for.
bool ServesTesters(const traffic::Route& route, const apps::Deployment& deployment,
                   const apps::ReplicaSet& canary);

}  // namespace deployment_controller::simulation

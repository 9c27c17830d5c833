#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "test/simulation/model/world.h"

// The gateway and the EndpointSlice controller, which both lag.
namespace deployment_controller::simulation {

// Stores the route with these rules. If they have changed, the gateway starts on a new generation.
// The testers' rules stay, unless `testers` is given.
void CommitRules(World& world, HttpRouteRecord& route, std::vector<traffic::Rule> rules,
                 const Change& change,
                 const std::optional<std::vector<traffic::TestersRule>>& testers = std::nullopt);

// Lets the gateway accept routes and the endpoints follow their pods, where the time has come.
// Returns whether anything has changed.
bool RunNetwork(World& world);

// When RunNetwork next has something to do, as far as its last call could tell.
std::optional<kube::SteadyTime> NextNetworkMove(const World& world);

// The versions by which requests may still be under way, the oldest first. A gateway serves a
// version at some time within the drain time after it has accepted it, and nobody can tell when.
// It needs that long for a new backend too.
std::span<const RouteVersion> VersionsInUse(const World& world, const HttpRouteRecord& route);

}  // namespace deployment_controller::simulation

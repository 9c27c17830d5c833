#pragma once

#include "traffic/json_fields.h"

// Tells the testers' rules from the user's in a route's JSON. It is for source files only.
namespace deployment_controller::traffic {

// The testers' rule for one of the user's, without backends. It has every field of `source`, also
// those that we do not know. It spells out the defaults, so that the server stores it as it is.
Json TestersRuleFor(Json source, const TestersHeader& header, RouteKind kind);

// Moves the testers' rules out of `route.rules`, which has one rule for each of `stored`.
void SeparateTesters(const Json& stored, Route& route);

// The user's rules among those that `route` was decoded from.
Json UsersRulesIn(const Json& stored, const Route& route);

}  // namespace deployment_controller::traffic

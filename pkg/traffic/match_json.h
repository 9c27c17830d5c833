#pragma once

#include <vector>

#include "traffic/json_fields.h"

// The matches of a rule of an HTTPRoute or a GRPCRoute. It is for source files only.
namespace deployment_controller::traffic {

// A rule without matches gets one that fits every request, as it does in a gateway.
Json MatchesIn(const Json& rule, RouteKind kind);

std::vector<Match> DecodeMatches(const Json& rule, RouteKind kind);

}  // namespace deployment_controller::traffic

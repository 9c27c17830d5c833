#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>

namespace deployment_controller::simulation {

// Plays a history of several Deployments in one namespace. They share a ConfigMap, and are mostly a
// group. Returns the first rule that the controller broke, or an empty string. `transcript` may be
// null.
std::string_view PlayShop(uint64_t seed, std::ostream* transcript);

// Releases a small and a large group. Returns whether a member costs about the same in both.
bool GroupCostIsLinear(std::ostream& report);

}  // namespace deployment_controller::simulation

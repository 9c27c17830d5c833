#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>

namespace deployment_controller::simulation {

// Plays the history that `seed` stands for: a time of edits and faults, and then a calm. The odd
// seeds have canary plans. Half of those have routes, and half have checks. Every fourth seed also
// plays a shop. Returns the first rule that the controller broke, or an empty string. `transcript`
// may be null.
std::string_view PlayHistory(uint64_t seed, std::ostream* transcript);

}  // namespace deployment_controller::simulation

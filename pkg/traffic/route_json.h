#pragma once

#include <string>

#include "traffic/writes.h"

namespace deployment_controller::traffic {

// A merge patch, with the route's version as its precondition.
std::string EncodePatch(const RouteEdit& edit);

// A JSON patch for an edit that only gives up our ownership, or an empty text for any other. It
// holds even if the gateway has written the route's status since, as it does just at that time.
std::string EncodeDisowning(const RouteEdit& edit);

}  // namespace deployment_controller::traffic

#pragma once

#include <string>

#include "traffic/layout.h"

// Whether a route can take the testers' rules without harm to any other request.
namespace deployment_controller::traffic {

// Why it cannot, as words that follow the route's name. The text is empty if it can, or if the
// Deployment has no testers.
std::string MisfitOfTesters(const Layout& layout, const RouteInPlay& route);

}  // namespace deployment_controller::traffic

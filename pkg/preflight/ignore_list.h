#pragma once

#include <string>
#include <vector>

#include "preflight/check.h"

namespace deployment_controller::preflight {

// Warns of each name in `ignored` that no check has. The names of the cluster's checks and of the
// node's both count, so that one list can serve every command. The check refers to the argument.
Check IgnoreListCheck(const std::vector<std::string>& ignored);

}  // namespace deployment_controller::preflight

#pragma once

#include <string>
#include <vector>

#include "preflight/check.h"

namespace deployment_controller::preflight {

// Returns a check that warns of each name in `ignored` that no check has. The names of the
// cluster's checks and of the node's both count, so that one list can serve every command. The
// argument must outlive the check.
Check IgnoreListCheck(const std::vector<std::string>& ignored);

}  // namespace deployment_controller::preflight

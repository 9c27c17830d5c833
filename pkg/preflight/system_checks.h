#pragma once

#include <vector>

#include "preflight/check.h"
#include "preflight/host.h"
#include "preflight/settings.h"

namespace deployment_controller::preflight {

// Returns the checks of the machine's size, kernel, network and files. The arguments must outlive
// the checks.
std::vector<Check> SystemChecks(const Host& host, const NodeSettings& settings);

}  // namespace deployment_controller::preflight

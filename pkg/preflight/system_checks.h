#pragma once

#include <vector>

#include "preflight/check.h"
#include "preflight/host.h"
#include "preflight/settings.h"

namespace deployment_controller::preflight {

// The machine's size, kernel, network and files. The checks refer to the arguments.
std::vector<Check> SystemChecks(const Host& host, const NodeSettings& settings);

}  // namespace deployment_controller::preflight

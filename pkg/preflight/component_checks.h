#pragma once

#include <stop_token>
#include <vector>

#include "preflight/check.h"
#include "preflight/host.h"
#include "preflight/settings.h"

namespace deployment_controller::preflight {

// Returns the checks of a node's programs and their versions. The arguments must outlive the
// checks.
std::vector<Check> ComponentChecks(const Host& host, const NodeSettings& settings,
                                   const std::stop_token& stop);

}  // namespace deployment_controller::preflight

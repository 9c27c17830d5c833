#pragma once

#include <stop_token>
#include <vector>

#include "preflight/check.h"
#include "preflight/host.h"
#include "preflight/settings.h"

namespace deployment_controller::preflight {

// The programs that a node is made of, and their versions. The checks refer to the arguments.
std::vector<Check> ComponentChecks(const Host& host, const NodeSettings& settings,
                                   const std::stop_token& stop);

}  // namespace deployment_controller::preflight

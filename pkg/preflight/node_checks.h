#pragma once

#include <functional>
#include <string>

#include "preflight/check.h"
#include "preflight/host.h"
#include "preflight/settings.h"

namespace deployment_controller::preflight {

// Receives progress messages, such as "Pulling IMAGE".
using Progress = std::function<void(const std::string&)>;

// Checks for root, then everything else, then pulls the images. An error in one of these three
// stages keeps the next from running. True if all passed.
bool CheckNode(const Host& host, const NodeSettings& settings, const Runner& runner,
               const Progress& progress);

}  // namespace deployment_controller::preflight

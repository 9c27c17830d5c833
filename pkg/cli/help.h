#pragma once

#include <string>

#include "cli/options.h"

namespace deployment_controller::cli {

// Returns what --help prints for `command`: its usage and its flags, wrapped at 80 columns.
std::string Help(Command command);

}  // namespace deployment_controller::cli

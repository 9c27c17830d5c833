#pragma once

#include <string>

#include "cli/options.h"

namespace deployment_controller::cli {

// What --help prints for `command`: its usage and the flags it takes, in 80 columns.
std::string Help(Command command);

}  // namespace deployment_controller::cli

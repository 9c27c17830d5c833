#pragma once

#include <span>
#include <string_view>

#include "cli/options.h"
#include "kube/util/result.h"

namespace deployment_controller::cli {

// Reads the arguments after the program's name. Flags may stand on either side of the subcommand,
// and a later one overrides an earlier one. An error names the argument at fault.
//
// Sets glog's flags, which are global: call it before any other thread starts.
kube::Result<Options> ParseCommandLine(std::span<const std::string_view> arguments);

}  // namespace deployment_controller::cli

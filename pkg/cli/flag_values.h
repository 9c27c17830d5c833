#pragma once

#include "cli/options.h"
#include "kube/util/result.h"

namespace deployment_controller::cli {

// Turns what gflags now holds into Options, or fails on the first value that makes no sense.
kube::Result<Options> ReadFlagValues();

}  // namespace deployment_controller::cli

#pragma once

#include "cli/options.h"
#include "kube/util/result.h"

namespace deployment_controller::cli {

// Turns the values that gflags has parsed into Options. Fails on the first invalid value.
kube::Result<Options> ReadFlagValues();

}  // namespace deployment_controller::cli

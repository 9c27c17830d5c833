#pragma once

#include "cli/options.h"
#include "kube/util/result.h"

namespace deployment_controller::dashboard {

// `kubectl deploy dashboard`. It prints its address, and serves until a signal ends it.
kube::Result<void> Run(const cli::Options& options);

}  // namespace deployment_controller::dashboard

#pragma once

#include "cli/options.h"
#include "kube/client/config.h"

namespace deployment_controller {

// Prints the explanation that `options.explain` asks for.
kube::Result<void> RunExplain(const cli::Options& options, const kube::client::Config& config);

}  // namespace deployment_controller

#pragma once

#include "cli/options.h"
#include "kube/client/config.h"
#include "kube/util/result.h"

namespace deployment_controller {

// Runs `preflight` or `preflight --node`, and returns the exit status.
int RunPreflight(const cli::Options& options);

// The checks that the daemon runs at each start. They send nothing.
kube::Result<void> RunStartChecks(const cli::Options& options, const kube::client::Config& config);

}  // namespace deployment_controller

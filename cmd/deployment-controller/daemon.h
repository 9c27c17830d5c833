#pragma once

#include <stop_token>

#include "cli/options.h"
#include "kube/client/config.h"

namespace deployment_controller {

// Runs the controller until `stop` fires or, which is an error, it loses its Lease.
// After `stop` it has 1.8 s, and then the process is ended.
kube::Result<void> RunDaemon(const cli::Options& options, const kube::client::Config& config,
                             const std::stop_token& stop);

}  // namespace deployment_controller

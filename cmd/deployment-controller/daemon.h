#pragma once

#include <stop_token>

#include "cli/options.h"
#include "kube/client/config.h"

namespace kube {

// Runs the controller until `stop` fires or it loses its Lease, and returns the exit status.
// After `stop` it has 1.8 s, and then the process is ended.
int RunDaemon(const cli::Options& options, const client::Config& config, std::stop_token stop);

}  // namespace kube

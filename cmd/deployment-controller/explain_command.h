#pragma once

#include "cli/options.h"
#include "kube/client/config.h"

namespace kube {

// Prints the explanation that `options.explain` asks for.
Result<void> RunExplain(const cli::Options& options, const client::Config& config);

}  // namespace kube

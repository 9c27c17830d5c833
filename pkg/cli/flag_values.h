#pragma once

#include "cli/options.h"
#include "kube/util/result.h"

namespace kube::cli {

// Turns what gflags now holds into Options, or fails on the first value that makes no sense.
Result<Options> ReadFlagValues();

}  // namespace kube::cli

#pragma once

#include <string>
#include <string_view>

#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace kube {

// Reads a duration as Go writes it: "15s", "1m30s", "1.5h", "0".
Result<Duration> ParseDuration(std::string_view text);

// The inverse of ParseDuration.
std::string FormatDuration(Duration duration);

}  // namespace kube

#pragma once

#include <string>
#include <string_view>

#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace kube {

// Reads a duration as Go writes it: "15s", "1m30s", "1.5h", "0".
Result<Duration> ParseDuration(std::string_view text);

// Writes a duration as Go does, such as "5m0s". ParseDuration reads it back.
std::string FormatDuration(Duration duration);

}  // namespace kube

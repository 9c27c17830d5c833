#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "kube/util/clock.h"

namespace kube::api {

// The API keeps most times in whole seconds.
using Timestamp = std::chrono::time_point<std::chrono::system_clock, std::chrono::seconds>;

inline Timestamp ToTimestamp(WallTime time) {
  return std::chrono::floor<std::chrono::seconds>(time);
}

// Writes a time such as "2026-01-02T15:04:05Z".
std::string FormatTimestamp(Timestamp time);

// Writes a time such as "2026-01-02T15:04:05.000000Z", which is the form that a Lease uses.
std::string FormatMicroTime(WallTime time);

// Reads RFC 3339, dropping any fraction of a second.
std::optional<Timestamp> ParseTimestamp(std::string_view text);

}  // namespace kube::api

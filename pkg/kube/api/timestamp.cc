#include "kube/api/timestamp.h"

#include <absl/time/time.h>

#include <ctime>

namespace kube::api {

std::string FormatTimestamp(Timestamp time) {
  const absl::Time moment = absl::FromUnixSeconds(time.time_since_epoch().count());
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ", moment, absl::UTCTimeZone());
}

std::string FormatMicroTime(WallTime time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E6SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

// absl::ParseTime is not used, because it also accepts texts such as "infinite-future".
std::optional<Timestamp> ParseTimestamp(std::string_view text) {
  const std::string terminated(text);
  std::tm parts{};
  const char* rest = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) return std::nullopt;
  if (*rest == '.') {
    ++rest;
    while (*rest >= '0' && *rest <= '9') ++rest;
  }
  std::tm zone{};
  rest = strptime(rest, "%z", &zone);
  if (rest != terminated.c_str() + terminated.size()) return std::nullopt;
  return Timestamp(std::chrono::seconds(timegm(&parts) - zone.tm_gmtoff));
}

}  // namespace kube::api

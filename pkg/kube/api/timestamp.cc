#include "kube/api/timestamp.h"

#include <array>
#include <ctime>

namespace kube::api {

std::string FormatTimestamp(Timestamp time) {
  const std::time_t seconds = time.time_since_epoch().count();
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%4Y-%m-%dT%H:%M:%SZ", &parts)};
}

std::string FormatMicroTime(WallTime time) {
  const Timestamp whole = ToTimestamp(time);
  const auto micros = std::chrono::duration_cast<std::chrono::microseconds>(time - whole).count();
  std::string text = FormatTimestamp(whole);
  return text.insert(text.size() - 1, "." + std::to_string(1'000'000 + micros).substr(1));
}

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

#include "convert/host_name.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <vector>

namespace deployment_controller::convert {
namespace {

bool IsInHost(char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; }

std::string_view FirstWordOf(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, IsInHost) - text.begin());
}

// Other schemes, such as s3, have no host in that place.
bool EndsWithScheme(std::string_view text) {
  constexpr std::string_view kSchemes[] = {"http://", "https://", "grpc://", "grpcs://",
                                           "ws://",   "wss://",   "tcp://"};
  return std::ranges::any_of(kSchemes,
                             [&](std::string_view scheme) { return text.ends_with(scheme); });
}

// A single digit is more likely the tag of an image.
bool StartsWithPort(std::string_view text) {
  if (!text.starts_with(':')) return false;
  const std::string_view port = FirstWordOf(text.substr(1));
  return port.size() > 1 &&
         std::ranges::all_of(port, [](char c) { return absl::ascii_isdigit(c); });
}

bool IsServiceName(std::string_view word, const HostName& service) {
  if (!word.starts_with(service.name)) return false;
  const std::vector<std::string> parts = absl::StrSplit(std::string(word), '.');
  return parts[0] == service.name &&
         (parts.size() < 2 || service.ns.empty() || parts[1] == service.ns) &&
         (parts.size() < 3 || parts[2] == "svc");
}

}  // namespace

bool HostName::Replace(std::string& text, std::string_view replacement, bool is_host) const {
  if (name.empty()) return false;
  const std::string_view whole = text;
  std::string replaced;
  size_t copied = 0;
  for (size_t at = 0; at < whole.size();) {
    const std::string_view word = FirstWordOf(whole.substr(at));
    const std::string_view before = whole.substr(0, at);
    const std::string_view after = whole.substr(at + word.size());
    const bool is_qualified = std::ranges::count(word, '.') >= 2;
    const bool stands_as_host =
        EndsWithScheme(before) ||
        (!before.ends_with('/') && (is_qualified || StartsWithPort(after))) ||
        (is_host && word == whole);
    if (stands_as_host && IsServiceName(word, *this)) {
      replaced.append(before.substr(copied)).append(replacement);
      copied = at + name.size();
    }
    at += word.size() + 1;
  }
  text = replaced.append(whole.substr(copied));
  return copied > 0;
}

}  // namespace deployment_controller::convert

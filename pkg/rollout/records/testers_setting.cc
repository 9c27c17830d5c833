#include "rollout/records/testers_setting.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "kube/util/text.h"

namespace deployment_controller::rollout {
namespace {

// The lengths are the Gateway API's. It also allows a backtick, but Traefik quotes with that.
bool IsHeaderName(std::string_view name) {
  constexpr std::string_view kSigns = "!#$%&'*+-.^_|~";
  return !name.empty() && name.size() <= 256 && std::ranges::all_of(name, [&](char c) {
    return absl::ascii_isalnum(c) || kSigns.find(c) != std::string_view::npos;
  });
}

// Other annotations are lists, so a comma more likely begins a second header than belongs to this.
bool IsHeaderValue(std::string_view value) {
  return !value.empty() && value.size() <= 4096 && std::ranges::all_of(value, [](char c) {
    return absl::ascii_isprint(c) && c != ',' && c != '`';
  });
}

}  // namespace

kube::Result<TestersHeader> ParseTesters(std::string_view text) {
  TestersHeader header;
  if (const size_t colon = text.find(':'); colon != std::string_view::npos)
    header = {std::string(text.substr(0, colon)), std::string(text.substr(colon + 1))};
  absl::StripAsciiWhitespace(&header.name);
  absl::StripAsciiWhitespace(&header.value);
  absl::AsciiStrToLower(&header.name);
  if (IsHeaderName(header.name) && IsHeaderValue(header.value)) return header;
  return kube::Error{kube::ErrorCode::kInvalid,
                     "the testers \"" + kube::Printable(text, 100) +
                         R"(" are not one header with one value, such as "x-canary: yes")"};
}

}  // namespace deployment_controller::rollout

#include "notify/sinks/address.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "kube/io/url.h"

namespace deployment_controller::notify {
namespace {

constexpr size_t kMaxUrlBytes = 4096;

}  // namespace

kube::Result<Address> ParseAddress(std::string_view url) {
  if (url.size() > kMaxUrlBytes) {
    return kube::Error{.message = "is longer than " + std::to_string(kMaxUrlBytes) + " bytes"};
  }
  if (!std::ranges::all_of(url, [](char c) { return absl::ascii_isgraph(c) && c != '#'; })) {
    return kube::Error{.message = "has a space, a # or another character that needs a %-escape"};
  }
  const size_t scheme_end = std::min(url.find("://"), url.size());
  const std::string_view origin = url.substr(0, url.find_first_of("/?", scheme_end + 3));
  const kube::Result<kube::io::Url> server = kube::io::ParseUrl(origin, "");
  if (!server || !server->scheme.starts_with("http")) {
    return kube::Error{.message =
                           "must be https://HOST[:PORT][/PATH][?QUERY], or the same with http"};
  }
  if (!server->userinfo.empty())
    return kube::Error{.message = "must not hold a user or a password"};
  const std::string target(url.substr(origin.size()));
  return Address{.origin = server->scheme + "://" + server->HostPort(),
                 .target = target.starts_with('/') ? target : '/' + target};
}

}  // namespace deployment_controller::notify

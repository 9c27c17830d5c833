#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kube/util/result.h"

namespace kube::io {

struct Url {
  std::string scheme;    // Lower case.
  std::string userinfo;  // Still percent-encoded. A secret.
  std::string host;      // Lower case; an IPv6 address has no brackets.
  uint16_t port = 0;     // The scheme's default port, if the URL names none.
  std::string path;      // No trailing slash.

  std::string HostPort() const;
};

// Knows http, https, socks5 and socks5h. Errors never quote `text`, which may hold a password.
Result<Url> ParseUrl(std::string_view text, std::string_view default_scheme);

// "host:port", with brackets around an IPv6 address.
std::string JoinHostPort(std::string_view host, std::string_view port);

// Escapes all but letters, digits and "-._~".
std::string PercentEncode(std::string_view text);

}  // namespace kube::io

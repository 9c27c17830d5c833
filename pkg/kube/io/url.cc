#include "kube/io/url.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>

#include "kube/io/ascii.h"

namespace kube::io {
namespace {

uint16_t DefaultPort(std::string_view scheme) {
  if (scheme == "https") return 443;
  if (scheme == "http") return 80;
  if (scheme == "socks5" || scheme == "socks5h") return 1080;
  return 0;
}

Result<void> ReadHostPort(std::string_view text, Url& url) {
  if (text.starts_with('[')) {
    const size_t close = text.find(']');
    url.host = absl::AsciiStrToLower(std::string(text.substr(1, close - 1)));
    in6_addr address{};
    if (close == std::string_view::npos || inet_pton(AF_INET6, url.host.c_str(), &address) != 1) {
      return Error{ErrorCode::kInvalid, "the URL has no IPv6 address between its brackets"};
    }
    text.remove_prefix(close + 1);
  } else {
    if (std::ranges::count(text, ':') > 1) {
      return Error{ErrorCode::kInvalid, "an IPv6 address in a URL needs [brackets]"};
    }
    url.host = absl::AsciiStrToLower(std::string(text.substr(0, text.find(':'))));
    const auto in_name = [](char c) {
      return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
    };
    if (url.host.empty() || !std::ranges::all_of(url.host, in_name)) {
      return Error{ErrorCode::kInvalid, "the URL has no valid host"};
    }
    text.remove_prefix(url.host.size());
  }

  if (text.empty()) return {};
  url.port = text.starts_with(':') ? ParseDecimal<uint16_t>(text.substr(1)).value_or(0) : 0;
  if (url.port == 0) return Error{ErrorCode::kInvalid, "the URL's port is not from 1 to 65535"};
  return {};
}

}  // namespace

std::string Url::HostPort() const { return JoinHostPort(host, std::to_string(port)); }

Result<Url> ParseUrl(std::string_view text, std::string_view default_scheme) {
  text = Trim(text);
  if (std::ranges::any_of(text,
                          [](char c) { return c <= ' ' || c > '~' || c == '?' || c == '#'; })) {
    return Error{ErrorCode::kInvalid, "the URL has a space, a query or an unescaped character"};
  }

  Url url{.scheme = std::string(default_scheme)};
  if (const size_t end = text.find("://"); end != std::string_view::npos) {
    url.scheme = absl::AsciiStrToLower(std::string(text.substr(0, end)));
    text.remove_prefix(end + 3);
  }
  url.port = DefaultPort(url.scheme);
  if (url.port == 0) return Error{ErrorCode::kInvalid, "the URL's scheme is not supported"};

  std::string_view authority = text.substr(0, text.find('/'));
  url.path = text.substr(authority.size());
  url.path.erase(url.path.find_last_not_of('/') + 1);
  if (const size_t at = authority.rfind('@'); at != std::string_view::npos) {
    url.userinfo = authority.substr(0, at);
    authority.remove_prefix(at + 1);
  }
  if (auto read = ReadHostPort(authority, url); !read) return read.error();
  return url;
}

std::string JoinHostPort(std::string_view host, std::string_view port) {
  const bool ipv6 = host.find(':') != std::string_view::npos;
  return (ipv6 ? '[' + std::string(host) + "]:" : std::string(host) + ':').append(port);
}

std::string PercentEncode(std::string_view text) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string encoded;
  encoded.reserve(text.size());
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_' || c == '~') {
      encoded += c;
    } else {
      encoded += {'%', kHex[byte >> 4U], kHex[byte & 0xfU]};
    }
  }
  return encoded;
}

}  // namespace kube::io

#include "kube/io/proxy.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>

#include "kube/io/ascii.h"
#include "kube/io/environment.h"

namespace kube::io {
namespace {

// Returns the 4 or 16 bytes of an IP address, or an empty string if `text` is not one.
std::string AddressBytes(std::string_view text) {
  const bool ipv6 = text.find(':') != std::string_view::npos;
  std::string bytes(ipv6 ? 16 : 4, '\0');
  if (inet_pton(ipv6 ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes.data()) != 1) return {};
  return bytes;
}

// `network` is an address, with or without "/bits".
bool InNetwork(std::string_view host, std::string_view network) {
  const size_t slash = network.find('/');
  const std::string address = AddressBytes(host);
  const std::string base = AddressBytes(network.substr(0, slash));
  if (address.empty() || address.size() != base.size()) return false;

  const std::optional<size_t> bits = slash == std::string_view::npos
                                         ? address.size() * 8
                                         : ParseDecimal<size_t>(network.substr(slash + 1));
  if (!bits || *bits > address.size() * 8) return false;
  for (size_t bit = 0; bit < *bits; ++bit) {
    const auto difference = static_cast<unsigned char>(address[bit / 8] ^ base[bit / 8]);
    if ((difference & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool MatchesNoProxyEntry(const Url& server, std::string_view entry) {
  if (entry == "*" || InNetwork(server.host, entry)) return true;

  if (const std::string port = ':' + std::to_string(server.port); entry.ends_with(port)) {
    entry.remove_suffix(port.size());
  }
  if (entry.starts_with('[') && entry.ends_with(']')) entry = entry.substr(1, entry.size() - 2);
  if (!AddressBytes(server.host).empty()) return InNetwork(server.host, entry);

  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.starts_with('.')) return server.host.ends_with(entry);
  return server.host == entry || server.host.ends_with('.' + std::string(entry));
}

bool IsReachedDirectly(const Url& server, const std::string& no_proxy) {
  // Loopback is always exempt, because a proxy would connect to its own machine and not to ours.
  const std::vector<std::string> entries = absl::StrSplit(
      "localhost,127.0.0.0/8,::1," + absl::AsciiStrToLower(no_proxy), ',', absl::SkipWhitespace());
  return std::ranges::any_of(entries, [&server](std::string_view entry) {
    return MatchesNoProxyEntry(server, Trim(entry));
  });
}

}  // namespace

ProxyVariables ProxyVariables::FromEnvironment() {
  const auto either_case = [](const std::string& name) {
    const std::string value = EnvironmentVariable(name);
    return value.empty() ? EnvironmentVariable(absl::AsciiStrToLower(name)) : value;
  };
  return {either_case("HTTPS_PROXY"), either_case("HTTP_PROXY"), either_case("NO_PROXY")};
}

Result<std::optional<Url>> ProxyFor(const Url& server, const ProxyVariables& variables) {
  const bool secure = server.scheme == "https";
  const std::string& setting = secure ? variables.https_proxy : variables.http_proxy;
  if (setting.empty() || IsReachedDirectly(server, variables.no_proxy)) return std::optional<Url>();
  Result<Url> proxy = ParseUrl(setting, "http");
  if (!proxy) return proxy.error().Wrap(secure ? "HTTPS_PROXY" : "HTTP_PROXY");
  return std::optional(*std::move(proxy));
}

}  // namespace kube::io

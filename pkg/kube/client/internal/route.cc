#include "kube/client/internal/route.h"

#include <absl/strings/ascii.h>

#include "kube/io/proxy.h"
#include "kube/io/url.h"

namespace kube::client::internal {

Result<Route> PlanRoute(const Config& config, const io::ProxyVariables& variables) {
  Result<io::Url> server = io::ParseUrl(config.server, "https");
  if (!server) return server.error().Wrap("server");
  if (!server->scheme.starts_with("http") || !server->userinfo.empty()) {
    return Error{ErrorCode::kInvalid, "server: the URL must be https://HOST[:PORT][/PATH]"};
  }
  Route route{
      .server = *server, .tls_name = server->host, .verify = !config.insecure_skip_tls_verify};

  if (!config.tls_server_name.empty() && route.secure()) {
    route.tls_name = absl::AsciiStrToLower(config.tls_server_name);
    const Result<io::Url> named = io::ParseUrl(io::JoinHostPort(route.tls_name, "443"), "https");
    if (!named || named->host != route.tls_name) {
      return Error{ErrorCode::kInvalid, "tls-server-name is neither a host name nor an address"};
    }
  }

  if (config.proxy_url.empty()) {
    Result<std::optional<io::Url>> proxy = io::ProxyFor(route.server, variables);
    if (!proxy) return proxy.error();
    route.proxy = *std::move(proxy);
  } else {
    Result<io::Url> proxy = io::ParseUrl(config.proxy_url, "http");
    if (!proxy) return proxy.error().Wrap("proxy-url");
    route.proxy = *std::move(proxy);
  }
  return route;
}

}  // namespace kube::client::internal

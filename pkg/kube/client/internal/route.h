#pragma once

#include <optional>
#include <string>

#include "kube/client/config.h"
#include "kube/client/internal/url.h"

namespace kube::client::internal {

// How to reach the apiserver.
struct Route {
  Url server;
  std::string tls_name;  // For SNI and verification.
  bool verify = true;
  std::optional<Url> proxy;

  bool secure() const { return server.scheme == "https"; }
};

struct ProxyVariables {
  std::string https_proxy;
  std::string http_proxy;
  std::string no_proxy;

  // The upper-case name of each wins over the lower-case one.
  static ProxyVariables FromEnvironment();
};

// The proxy is chosen here, so that every transport chooses alike.
Result<Route> PlanRoute(const Config& config, const ProxyVariables& variables);

}  // namespace kube::client::internal

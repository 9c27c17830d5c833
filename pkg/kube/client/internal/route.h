#pragma once

#include <optional>
#include <string>

#include "kube/client/config.h"
#include "kube/io/proxy.h"
#include "kube/io/url.h"

namespace kube::client::internal {

// How to reach the apiserver.
struct Route {
  io::Url server;
  std::string tls_name;  // For SNI and verification.
  bool verify = true;
  std::optional<io::Url> proxy;

  bool secure() const { return server.scheme == "https"; }
};

// The proxy is chosen here, so that every transport chooses alike.
Result<Route> PlanRoute(const Config& config, const io::ProxyVariables& variables);

}  // namespace kube::client::internal

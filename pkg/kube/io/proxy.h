#pragma once

#include <optional>
#include <string>

#include "kube/io/url.h"
#include "kube/util/result.h"

namespace kube::io {

struct ProxyVariables {
  std::string https_proxy;
  std::string http_proxy;
  std::string no_proxy;

  // The upper-case name of each wins over the lower-case one.
  static ProxyVariables FromEnvironment();
};

// Returns the proxy that the variables choose for `server`, or nothing if it is reached directly.
// An error names the variable whose URL is bad.
Result<std::optional<Url>> ProxyFor(const Url& server, const ProxyVariables& variables);

}  // namespace kube::io

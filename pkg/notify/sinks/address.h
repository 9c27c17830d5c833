#pragma once

#include <string>
#include <string_view>

#include "kube/util/result.h"

namespace deployment_controller::notify {

// A sink's URL. Both parts are secret, since some services put the key into the host's name.
struct Address {
  std::string origin;  // "SCHEME://HOST:PORT".
  std::string target;  // The path and the query, exactly as they were written.
};

// An error completes a sentence about the URL, and quotes no part of it.
kube::Result<Address> ParseAddress(std::string_view url);

}  // namespace deployment_controller::notify

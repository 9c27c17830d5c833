#pragma once

#include <optional>
#include <string>
#include "dashboard/http.h"

namespace deployment_controller::dashboard {

// 128 random bits, in hexadecimal.
std::string NewToken();

// Another site can make a browser call loopback, also under a name of its own. This refuses such a
// request by its Host or Origin. Any port will do in the Host, since SSH may forward another.
std::optional<Response> RefuseForeigner(const Request& request);

// Other users of this machine can reach loopback too, and only the token keeps them out. It is
// never a cookie, because a browser would send that to every port of the host.
std::optional<Response> RefuseWithoutToken(const Request& request, const std::string& token);

}  // namespace deployment_controller::dashboard

#pragma once

#include <stop_token>
#include <string>

#include "kube/client/client.h"
#include "mode/mode.h"
#include "preflight/check.h"

namespace deployment_controller::preflight {

// Finds out whether another Deployment controller is at work now, by making a Deployment in `ns`
// and seeing who answers. Existing objects would only tell who was at work once. The Deployment is
// deleted on every path, `stop` included. In shadow mode it does nothing.
Findings CheckBuiltInController(const kube::client::Client& client, Mode mode,
                                const std::string& ns, const std::stop_token& stop);

}  // namespace deployment_controller::preflight

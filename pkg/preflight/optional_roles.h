#pragma once

#include <stop_token>
#include <string>

#include "kube/client/client.h"
#include "preflight/check.h"

namespace deployment_controller::preflight {

// Warns of the rights of deploy/config and deploy/tests that are missing in namespaces which ask
// for that feature, or whose Deployments do. An empty `ns` stands for all namespaces.
Findings CheckOptionalRoles(const kube::client::Client& client, const std::string& ns,
                            const std::stop_token& stop);

}  // namespace deployment_controller::preflight

#pragma once

#include <stop_token>
#include <string>

#include "kube/client/client.h"

namespace deployment_controller::sim {

// Reports the Node as Ready until `stop` fires, and registers it whenever it is missing.
void KeepNodeReady(const kube::client::Client& client, const std::string& name,
                   const std::stop_token& stop);

}  // namespace deployment_controller::sim

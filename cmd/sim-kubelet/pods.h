#pragma once

#include <string>

#include "kube/client/client.h"

namespace deployment_controller::sim {

// Updates the status of the Node's pods as they start, fail and stop. Never returns.
void RunPods(const kube::client::Client& client, const std::string& node_name);

}  // namespace deployment_controller::sim

#pragma once

#include <string>

#include "kube/client/client.h"

namespace deployment_controller::sim {

// Takes the Node's pods through their lives, for as long as the process runs.
void RunPods(const kube::client::Client& client, const std::string& node_name);

}  // namespace deployment_controller::sim

#pragma once

#include <string>

#include "kube/client/client.h"

namespace kube::sim {

// Takes the Node's pods through their lives, for as long as the process runs.
void RunPods(const client::Client& client, const std::string& node_name);

}  // namespace kube::sim

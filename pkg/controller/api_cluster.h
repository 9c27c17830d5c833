#pragma once

#include <memory>
#include <stop_token>

#include "controller/cluster.h"
#include "kube/client/client.h"

namespace deployment_controller::controller {

// The Cluster behind a real apiserver. `stop` ends every request.
std::unique_ptr<Cluster> MakeApiCluster(kube::client::Client client, std::stop_token stop);

}  // namespace deployment_controller::controller

#pragma once

#include <memory>
#include <stop_token>

#include "controller/cluster.h"
#include "kube/client/client.h"

namespace kube::controller {

// The Cluster behind a real apiserver. `stop` ends every request.
std::unique_ptr<Cluster> MakeApiCluster(client::Client client, std::stop_token stop);

}  // namespace kube::controller

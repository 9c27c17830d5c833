#pragma once

#include <string>
#include <vector>

#include "kube/client/client.h"
#include "kube/util/result.h"
#include "rollout/snapshot.h"

namespace deployment_controller::explain {

// Reads one Deployment or, for an empty name, all of the namespace, each with its ReplicaSets and
// pods. Takes three requests either way.
kube::Result<std::vector<rollout::Snapshot>> Survey(const kube::client::Client& client,
                                                    const std::string& ns, const std::string& name);

}  // namespace deployment_controller::explain

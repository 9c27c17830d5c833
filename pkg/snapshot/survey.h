#pragma once

#include <functional>
#include <string>

#include "kube/client/client.h"
#include "kube/util/result.h"
#include "rollout/snapshot.h"

namespace deployment_controller::snapshot {

// For the commands, which run no informers. Reads the Deployment `name` or, if that is empty, every
// Deployment of the namespace, and hands their snapshots to `visit` one at a time, ordered by name.
// It makes three requests either way. Each snapshot has the templates of the Deployment's
// ReplicaSets, and is marked as read from the server.
kube::Result<void> Survey(const kube::client::Client& client, const std::string& ns,
                          const std::string& name,
                          const std::function<void(rollout::Snapshot)>& visit);

}  // namespace deployment_controller::snapshot

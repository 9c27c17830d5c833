#pragma once

#include <stop_token>
#include "kube/client/client.h"
#include "rollout/model/snapshot.h"

namespace deployment_controller::snapshot {

// Gives a command's snapshot the template that is rolled out, if our daemon runs its rollouts. With
// `reads`, it compares the ConfigMaps itself, if the user may read them. It so sees an edit that
// the daemon has not answered yet.
void AddRolledOutTemplate(const kube::client::Client& client, const std::stop_token& stop,
                          bool reads, rollout::Snapshot& snapshot);

}  // namespace deployment_controller::snapshot

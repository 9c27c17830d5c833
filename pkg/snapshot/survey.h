#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kube/client/client.h"
#include "kube/util/result.h"
#include "rollout/snapshot.h"

namespace deployment_controller::snapshot {

// What a command can find out about a pod, beyond what a snapshot has.
struct PodDetails {
  // This may make a request. The result is null if the Events cannot be read.
  std::function<std::shared_ptr<const apps::PodEvents>(const apps::Pod&)> events;
  // The termination message of the pod's troubled container, or an empty text.
  std::function<std::string(const apps::Pod&)> termination_message;
};

using SurveyVisitor = std::function<void(rollout::Snapshot, const PodDetails&)>;

// For the commands, which run no informers. Reads the Deployment `name` or, if that is empty, every
// Deployment of the namespace, and hands their snapshots to `visit` one at a time, ordered by name.
// The number of lists does not depend on the number of Deployments. Each snapshot has the templates
// of the Deployment's ReplicaSets, and is marked as read from the server. A namespace that does not
// exist is an error.
kube::Result<void> Survey(const kube::client::Client& client, const std::string& ns,
                          const std::string& name, const SurveyVisitor& visit);

}  // namespace deployment_controller::snapshot

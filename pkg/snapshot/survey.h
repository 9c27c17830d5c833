#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include <vector>
#include "kube/client/client.h"
#include "kube/util/result.h"
#include "rollout/model/snapshot.h"

namespace deployment_controller::snapshot {

// What a command can find out about a pod, beyond what a snapshot has.
struct PodDetails {
  // This may make a request. The result is null if the Events cannot be read.
  std::function<std::shared_ptr<const apps::PodEvents>(const apps::Pod&)> events;
  // The termination message of the pod's troubled container, or an empty text.
  std::function<std::string(const apps::Pod&)> termination_message;
};

using SurveyVisitor = std::function<void(rollout::Snapshot, const PodDetails&)>;

// The Deployments to read.
struct SurveyScope {
  std::string ns;    // If empty, all namespaces.
  std::string name;  // If empty, every Deployment that `label_selector` selects.
  std::string label_selector;
  std::string group;      // If set, only the members of this group. It must have one.
  bool with_pods = true;  // And with the route that a plan is using.
  // Without it, the template that is rolled out is what the daemon has last accepted.
  bool with_config_maps = false;
  // The other members of a named Deployment's group are visited after it, without pods, routes or
  // ConfigMaps. That takes no further request.
  bool with_peers = false;
  std::stop_token stop;
};

// A user who may not read Namespaces gets none. Without that right there is also no telling whether
// the namespace exists, because a list in a missing namespace is empty, and not an error.
kube::Result<std::vector<apps::Namespace>> ReadNamespaces(const kube::client::Client& client,
                                                          const SurveyScope& scope);

// For a command that reads once. Reads the Deployments, and hands their snapshots to
// `visit` one at a time, ordered by namespace and name. The number of lists does not depend on the
// number of Deployments. Each snapshot has the templates of the Deployment's ReplicaSets, and is
// marked as read from the server. It has the Namespace if the user may read that. A namespace that
// does not exist is then an error.
//
// A snapshot has the view of its group, and the template that is rolled out.
kube::Result<void> Survey(const kube::client::Client& client, const SurveyScope& scope,
                          const SurveyVisitor& visit);

}  // namespace deployment_controller::snapshot

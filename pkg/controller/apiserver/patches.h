#pragma once

#include <string>
#include <string_view>

#include "controller/ports/cluster.h"

// The JSON of our writes. Patches cannot lose fields that this program does not know, and each
// carries the object's resourceVersion as its precondition.
namespace deployment_controller::controller {

// A strategic merge patch if it changes owners, else a merge patch.
std::string EncodeReplicaSetPatch(const apps::ReplicaSet& replica_set,
                                  const ReplicaSetPatch& patch);

// A strategic merge patch of a copy of a ConfigMap. `former_owner` may be empty.
std::string EncodeOwnersPatch(const kube::api::Identity& copy,
                              const std::vector<apps::CopyOwner>& new_owners,
                              const kube::api::Uid& former_owner);

// A merge patch of what differs from the stored status.
std::string EncodeStatusPatch(const apps::Deployment& deployment,
                              const rollout::StatusUpdate& update);

// A JSON patch, which can replace a template whole. `source` is the JSON of the ReplicaSet that
// `edit` names, if it names one.
kube::Result<std::string> EncodeRollBack(const apps::Deployment& deployment,
                                         const rollout::RollBack& edit, std::string_view source);

}  // namespace deployment_controller::controller

#pragma once

#include <functional>
#include <set>
#include <string>
#include "rollout/model/snapshot.h"

namespace deployment_controller::rollout {

// Which ConfigMaps a snapshot needs. Every function wants `config.applied` to be set.

// The ConfigMaps of the template that a revision is to have copies of.
std::set<std::string> VersionedConfigMaps(const Snapshot& snapshot);

// False for a Deployment that has nothing to do with copies. No ConfigMap is read for it.
bool ConcernsConfigMaps(const Snapshot& snapshot);

// Returns null if there is no such ConfigMap.
using ConfigMapFinder =
    std::function<std::shared_ptr<const apps::ConfigMap>(const std::string& name)>;

// Finds the originals, the copies that they would have now, and the copies that the spec and the
// ReplicaSets name. Without `idle_too`, it leaves out those of old ReplicaSets without replicas.
ConfigSources CollectConfigMaps(const Snapshot& snapshot, const ConfigMapFinder& find,
                                bool idle_too);

}  // namespace deployment_controller::rollout

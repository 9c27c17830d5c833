#pragma once

#include <functional>
#include <string>
#include <vector>
#include "apps/config_map.h"
#include "kube/util/result.h"
#include "rollout/model/snapshot.h"

namespace deployment_controller::controller {

// The ConfigMaps, for the Deployments that have them in their revisions. `key` is a Deployment's
// "namespace/name". A write fails with kConflict unless the server still has the version that is
// passed in.
//
// Implementations are thread-safe.
class ConfigStore {
 public:
  virtual ~ConfigStore() = default;

  virtual void Start(std::function<void(const std::string& key)> wake) = 0;
  // Answers from memory, and never waits. Until the next call for the Deployment, or Forget, that
  // is woken whenever the answer may have changed.
  virtual rollout::ConfigSources LookUp(const rollout::Snapshot& snapshot) = 0;
  virtual void Forget(const std::string& key) = 0;

  virtual kube::Result<apps::StoredConfigMap> Get(const std::string& ns,
                                                  const std::string& name) = 0;
  virtual kube::Result<apps::ConfigMap> Copy(const apps::StoredConfigMap& original,
                                             const std::string& name,
                                             const std::vector<apps::CopyOwner>& owners) = 0;
  // `former_owner` may be empty.
  virtual kube::Result<apps::ConfigMap> ChangeOwners(const apps::ConfigMap& copy,
                                                     const std::vector<apps::CopyOwner>& new_owners,
                                                     const kube::api::Uid& former_owner) = 0;
  virtual kube::Result<void> Delete(const apps::ConfigMap& copy) = 0;
};

}  // namespace deployment_controller::controller

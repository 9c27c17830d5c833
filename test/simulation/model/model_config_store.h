#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include "controller/ports/config_store.h"
#include "test/simulation/model/model_cluster.h"
#include "test/simulation/model/watch.h"

namespace deployment_controller::simulation {

// One process's way to the ConfigMaps. Its watch and its requests have the faults of all others.
class ModelConfigStore final : public controller::ConfigStore {
 public:
  ModelConfigStore(World& world, ModelCluster& cluster);

  void Start(std::function<void(const std::string& key)> wake) override { wake_ = std::move(wake); }
  rollout::ConfigSources LookUp(const rollout::Snapshot& snapshot) override;
  void Forget(const std::string& key) override { interests_.erase(key); }

  kube::Result<apps::StoredConfigMap> Get(const std::string& ns, const std::string& name) override;
  kube::Result<apps::ConfigMap> Copy(const apps::StoredConfigMap& original, const std::string& name,
                                     const std::vector<apps::CopyOwner>& owners) override;
  kube::Result<apps::ConfigMap> ChangeOwners(const apps::ConfigMap& copy,
                                             const std::vector<apps::CopyOwner>& new_owners,
                                             const kube::api::Uid& former_owner) override;
  kube::Result<void> Delete(const apps::ConfigMap& copy) override;

  // Takes the first list, if that is still to come, and then the events. A new process so runs its
  // first passes without any ConfigMap.
  void Follow();

  Watch<ConfigMapRecord> watch;

 private:
  kube::Result<void> Send(std::string_view verb, const std::string& name,
                          const std::function<kube::Result<void>()>& serve);
  kube::Result<ConfigMapRecord*> RowAt(const kube::api::Identity& id);
  void WakeReaders(const std::string& name);

  World& world_;
  ModelCluster& cluster_;
  std::function<void(const std::string&)> wake_;
  std::map<std::string, std::set<std::string>> interests_;  // The names that each Deployment reads.
  bool has_listed_ = false;
  bool is_refused_ = false;
};

}  // namespace deployment_controller::simulation

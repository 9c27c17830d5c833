#include "controller/apiserver/api_cluster.h"

#include <set>
#include "apps/copy_name.h"
#include "controller/apiserver/patches.h"
#include "controller/apiserver/requests.h"
#include "controller/apiserver/watches_on_demand.h"
#include "rollout/config/sources.h"

namespace deployment_controller::controller {
namespace {

// A ConfigMap may be 1 MiB, and the apiserver holds a whole page in memory.
constexpr int kConfigMapsInPage = 100;

// All copies for one Deployment are one topic, which saves memory.
std::string TopicOf(const std::string& name) {
  const std::optional<apps::CopyName> copy = apps::CopyName::Parse(name);
  return copy ? '/' + std::string(copy->owner) : name;
}

std::vector<std::string> DeploymentsThatOwn(const apps::ConfigMap& config_map) {
  std::vector<std::string> owners;
  owners.reserve(config_map.deployments.size());
  for (const kube::api::Uid& uid : config_map.deployments) owners.push_back(uid.ToString());
  return owners;
}

class ApiConfigStore final : public ConfigStore {
  using Watches = WatchesOnDemand<apps::ConfigMap>;

 public:
  ApiConfigStore(kube::client::Client client, const ApiClusterOptions& options,
                 const kube::cache::InformerOptions& scope)
      : requests_(std::move(client), options),
        watches_(requests_.reader(),
                 {.informer = {.ns = scope.ns,
                               .watch_idle_timeout = scope.watch_idle_timeout,
                               .page_size = kConfigMapsInPage},
                  .role = "deploy/config",
                  .topic_of = [](const apps::ConfigMap& each) { return TopicOf(each.id.name); },
                  .owners_of = DeploymentsThatOwn}) {}

  void Start(std::function<void(const std::string&)> wake) override {
    watches_.Start(std::move(wake));
  }
  rollout::ConfigSources LookUp(const rollout::Snapshot& snapshot) override {
    const kube::api::Identity& deployment = snapshot.config.applied->id;
    rollout::ConfigSources sources;
    const rollout::Blindness blindness = watches_.Read(deployment, [&](const auto& lister) {
      const kube::api::ResourceVersion position = lister.position().version;
      sources = rollout::CollectConfigMaps(
          snapshot, [&](const std::string& name) { return lister.Get(deployment.ns, name); },
          /*idle_too=*/true);
      sources.position = position;
      for (auto& owned : lister.ByIndex(Watches::kByOwner, deployment.uid.ToString())) {
        if (owned->id.ns != deployment.ns) continue;
        sources.owned.push_back(owned->id.name);
        sources.looked_up[sources.owned.back()] = std::move(owned);
      }
      std::set<std::string> topics;
      for (const auto& [name, found] : sources.looked_up) topics.insert(TopicOf(name));
      return std::vector(topics.begin(), topics.end());
    });
    if (!blindness) return sources;
    return {.blindness = blindness};
  }
  void Forget(const std::string& key) override { watches_.Forget(key); }

  kube::Result<apps::StoredConfigMap> Get(const std::string& ns, const std::string& name) override {
    return DecodeReply<apps::StoredConfigMap>(
        requests_.Get({apps::ConfigMap::kResource, ns, name}));
  }

  kube::Result<apps::ConfigMap> Copy(const apps::StoredConfigMap& original, const std::string& name,
                                     const std::vector<apps::CopyOwner>& owners) override {
    const std::string& ns = original.object.id.ns;
    return DecodeReply<apps::ConfigMap>(requests_.Create({apps::ConfigMap::kResource, ns},
                                                         apps::EncodeCopy(original, name, owners)));
  }

  kube::Result<apps::ConfigMap> ChangeOwners(const apps::ConfigMap& copy,
                                             const std::vector<apps::CopyOwner>& new_owners,
                                             const kube::api::Uid& former_owner) override {
    return DecodeReply<apps::ConfigMap>(requests_.Patch(
        TargetOf<apps::ConfigMap>(copy.id), kube::client::PatchType::kStrategicMerge,
        EncodeOwnersPatch(copy.id, new_owners, former_owner)));
  }

  kube::Result<void> Delete(const apps::ConfigMap& copy) override {
    return requests_.Delete(TargetOf<apps::ConfigMap>(copy.id),
                            {.preconditions = {copy.id.uid, copy.id.version}});
  }

 private:
  const Requests requests_;
  Watches watches_;
};

}  // namespace

std::unique_ptr<ConfigStore> MakeApiConfigStore(kube::client::Client client,
                                                const ApiClusterOptions& options,
                                                const kube::cache::InformerOptions& scope) {
  return std::make_unique<ApiConfigStore>(std::move(client), options, scope);
}

}  // namespace deployment_controller::controller

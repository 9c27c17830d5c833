#include "controller/apiserver/api_cluster.h"

#include "controller/apiserver/config_watches.h"
#include "controller/apiserver/field_ownership.h"
#include "controller/apiserver/patches.h"
#include "snapshot/list_objects.h"
#include "snapshot/pod_events.h"

namespace deployment_controller::controller {
namespace {

template <typename T>
kube::Result<T> DecodeReply(const kube::Result<std::string>& reply) {
  if (!reply) return reply.error();
  return T::Decode(*reply);
}

template <typename T>
kube::client::Target TargetOf(const kube::api::Identity& id, std::string subresource = {}) {
  return {T::kResource, id.ns, id.name, std::move(subresource)};
}

kube::client::Client GatedIn(const std::string& ns, const kube::client::Client& client,
                             const ApiClusterOptions& options) {
  return client.WithWriteGate([&options, ns] { return options.may_write_in(ns); });
}

class ApiCluster final : public Cluster {
 public:
  ApiCluster(kube::client::Client client, ApiClusterOptions options)
      : client_(std::move(client)),
        options_(std::move(options)),
        call_{.stop = options_.stop, .retry_429_for = {}} {}

  kube::Result<apps::Deployment> GetDeployment(const kube::api::Identity& id) override {
    return DecodeReply<apps::Deployment>(client_.Get(TargetOf<apps::Deployment>(id), call_));
  }

  kube::Result<StoredReplicaSet> GetReplicaSet(const std::string& ns,
                                               const std::string& name) override {
    return DecodeReply<StoredReplicaSet>(
        client_.Get({apps::ReplicaSet::kResource, ns, name}, call_));
  }

  kube::Result<std::vector<apps::Pod>> ListPods(const apps::Deployment& deployment) override {
    return snapshot::ListObjects<apps::Pod>(client_, {apps::Pod::kResource, deployment.id.ns},
                                            {.label_selector = deployment.selector.ToString(),
                                             .stop = call_.stop,
                                             .retry_429_for = {}});
  }

  kube::Result<apps::PodEvents> ListPodEvents(const kube::api::Identity& pod) override {
    return snapshot::ListEventsOf(options_.event_client, pod, call_.stop);
  }

  kube::Result<StoredReplicaSet> CreateReplicaSet(const apps::Deployment& owner,
                                                  const apps::NewReplicaSet& wanted) override {
    return DecodeReply<StoredReplicaSet>(WriterIn(owner.id.ns)
                                             .Create({apps::ReplicaSet::kResource, owner.id.ns},
                                                     apps::EncodeReplicaSet(owner, wanted), call_));
  }

  kube::Result<StoredReplicaSet> PatchReplicaSet(const apps::ReplicaSet& replica_set,
                                                 const ReplicaSetPatch& patch) override {
    // A merge patch would replace the whole list of owners.
    const bool owners = patch.adopt_by != nullptr || patch.release_by != nullptr;
    return DecodeReply<StoredReplicaSet>(
        WriterIn(replica_set.id.ns)
            .Patch(
                TargetOf<apps::ReplicaSet>(replica_set.id, patch.as_status ? "status" : ""),
                owners ? kube::client::PatchType::kStrategicMerge : kube::client::PatchType::kMerge,
                EncodeReplicaSetPatch(replica_set, patch), call_));
  }

  kube::Result<void> DeleteReplicaSet(const apps::ReplicaSet& replica_set) override {
    return WriterIn(replica_set.id.ns)
        .Delete(TargetOf<apps::ReplicaSet>(replica_set.id),
                {.preconditions = {replica_set.id.uid, replica_set.id.version}}, call_);
  }

  kube::Result<apps::Deployment> RollBack(const apps::Deployment& deployment,
                                          const rollout::RollBack& edit) override {
    kube::Result<std::string> source = std::string();
    if (!edit.name.empty()) {
      source = client_.Get(
          {apps::ReplicaSet::kResource.As(kube::api::Encoding::kJson), deployment.id.ns, edit.name},
          call_);
    }
    if (!source) return source.error();
    const kube::Result<std::string> patch = EncodeRollBack(deployment, edit, *source);
    if (!patch) return patch.error();
    return DecodeReply<apps::Deployment>(WriterIn(deployment.id.ns)
                                             .Patch(TargetOf<apps::Deployment>(deployment.id),
                                                    kube::client::PatchType::kJson, *patch, call_));
  }

  kube::Result<apps::Deployment> ReturnFields(const apps::Deployment& deployment) override {
    const kube::api::Identity& id = deployment.id;
    const kube::Result<std::string> json = client_.Get(
        {apps::Deployment::kResource.As(kube::api::Encoding::kJson), id.ns, id.name}, call_);
    if (!json) return json.error();
    const kube::Result<std::string> patch = EncodeReturnOfFields(*json);
    if (!patch) return patch.error();
    if (patch->empty()) return deployment;
    return DecodeReply<apps::Deployment>(WriterIn(id.ns).Patch(
        TargetOf<apps::Deployment>(id), kube::client::PatchType::kMerge, *patch, call_));
  }

  kube::Result<apps::Deployment> PatchStatus(const apps::Deployment& deployment,
                                             const rollout::StatusUpdate& update) override {
    return DecodeReply<apps::Deployment>(
        WriterIn(deployment.id.ns)
            .Patch(TargetOf<apps::Deployment>(deployment.id, "status"),
                   kube::client::PatchType::kMerge, EncodeStatusPatch(deployment, update), call_));
  }

 private:
  kube::client::Client WriterIn(const std::string& ns) const {
    return GatedIn(ns, client_, options_);
  }

  const kube::client::Client client_;
  const ApiClusterOptions options_;
  // A worker must not sleep through a 429. The retry policy obeys the server's Retry-After.
  const kube::client::CallOptions call_;
};

class ApiConfigStore final : public ConfigStore {
 public:
  ApiConfigStore(kube::client::Client client, ApiClusterOptions options,
                 kube::cache::InformerOptions scope)
      : client_(std::move(client)),
        options_(std::move(options)),
        call_{.stop = options_.stop, .retry_429_for = {}},
        watches_(client_, std::move(scope)) {}

  void Start(std::function<void(const std::string&)> wake) override {
    watches_.Start(std::move(wake));
  }
  rollout::ConfigSources LookUp(const rollout::Snapshot& snapshot) override {
    return watches_.LookUp(snapshot);
  }
  void Forget(const std::string& key) override { watches_.Forget(key); }

  kube::Result<apps::StoredConfigMap> Get(const std::string& ns, const std::string& name) override {
    return DecodeReply<apps::StoredConfigMap>(
        client_.Get({apps::ConfigMap::kResource, ns, name}, call_));
  }

  kube::Result<apps::ConfigMap> Copy(const apps::StoredConfigMap& original, const std::string& name,
                                     const std::vector<apps::CopyOwner>& owners) override {
    const std::string& ns = original.object.id.ns;
    return DecodeReply<apps::ConfigMap>(WriterIn(ns).Create(
        {apps::ConfigMap::kResource, ns}, apps::EncodeCopy(original, name, owners), call_));
  }

  kube::Result<apps::ConfigMap> ChangeOwners(const apps::ConfigMap& copy,
                                             const std::vector<apps::CopyOwner>& new_owners,
                                             const kube::api::Uid& former_owner) override {
    return DecodeReply<apps::ConfigMap>(
        WriterIn(copy.id.ns)
            .Patch(TargetOf<apps::ConfigMap>(copy.id), kube::client::PatchType::kStrategicMerge,
                   EncodeOwnersPatch(copy.id, new_owners, former_owner), call_));
  }

  kube::Result<void> Delete(const apps::ConfigMap& copy) override {
    return WriterIn(copy.id.ns)
        .Delete(TargetOf<apps::ConfigMap>(copy.id),
                {.preconditions = {copy.id.uid, copy.id.version}}, call_);
  }

 private:
  kube::client::Client WriterIn(const std::string& ns) const {
    return GatedIn(ns, client_, options_);
  }

  const kube::client::Client client_;
  const ApiClusterOptions options_;
  const kube::client::CallOptions call_;
  ConfigWatches watches_;
};

}  // namespace

std::unique_ptr<ConfigStore> MakeApiConfigStore(kube::client::Client client,
                                                ApiClusterOptions options,
                                                kube::cache::InformerOptions scope) {
  return std::make_unique<ApiConfigStore>(std::move(client), std::move(options), std::move(scope));
}

std::unique_ptr<Cluster> MakeApiCluster(kube::client::Client client, ApiClusterOptions options) {
  return std::make_unique<ApiCluster>(std::move(client), std::move(options));
}

}  // namespace deployment_controller::controller

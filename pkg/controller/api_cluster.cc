#include "controller/api_cluster.h"

#include "controller/patches.h"
#include "snapshot/list_objects.h"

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

class ApiCluster final : public Cluster {
 public:
  ApiCluster(kube::client::Client client, std::stop_token stop)
      : client_(std::move(client)), call_{.stop = std::move(stop)} {}

  kube::Result<apps::Deployment> GetDeployment(const kube::api::Identity& id) override {
    return DecodeReply<apps::Deployment>(client_.Get(TargetOf<apps::Deployment>(id), call_));
  }

  kube::Result<StoredReplicaSet> GetReplicaSet(const std::string& ns,
                                               const std::string& name) override {
    return DecodeReply<StoredReplicaSet>(
        client_.Get({apps::ReplicaSet::kResource, ns, name}, call_));
  }

  kube::Result<std::vector<apps::Pod>> ListPods(const apps::Deployment& deployment) override {
    return snapshot::ListObjects<apps::Pod>(
        client_, {apps::Pod::kResource, deployment.id.ns},
        {.label_selector = deployment.selector.ToString(), .stop = call_.stop});
  }

  kube::Result<StoredReplicaSet> CreateReplicaSet(const apps::Deployment& owner,
                                                  const apps::NewReplicaSet& wanted) override {
    return DecodeReply<StoredReplicaSet>(client_.Create(
        {apps::ReplicaSet::kResource, owner.id.ns}, apps::EncodeReplicaSet(owner, wanted), call_));
  }

  kube::Result<StoredReplicaSet> PatchReplicaSet(const apps::ReplicaSet& replica_set,
                                                 const ReplicaSetPatch& patch) override {
    // A merge patch would replace the whole list of owners.
    const bool owners = patch.adopt_by != nullptr || patch.release_by != nullptr;
    return DecodeReply<StoredReplicaSet>(client_.Patch(
        TargetOf<apps::ReplicaSet>(replica_set.id, patch.as_status ? "status" : ""),
        owners ? kube::client::PatchType::kStrategicMerge : kube::client::PatchType::kMerge,
        EncodeReplicaSetPatch(replica_set, patch), call_));
  }

  kube::Result<void> DeleteReplicaSet(const apps::ReplicaSet& replica_set) override {
    return client_.Delete(TargetOf<apps::ReplicaSet>(replica_set.id),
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
    return DecodeReply<apps::Deployment>(client_.Patch(
        TargetOf<apps::Deployment>(deployment.id), kube::client::PatchType::kJson, *patch, call_));
  }

  kube::Result<apps::Deployment> PatchStatus(const apps::Deployment& deployment,
                                             const rollout::StatusUpdate& update) override {
    return DecodeReply<apps::Deployment>(client_.Patch(
        TargetOf<apps::Deployment>(deployment.id, "status"), kube::client::PatchType::kMerge,
        EncodeStatusPatch(deployment, update), call_));
  }

 private:
  const kube::client::Client client_;
  const kube::client::CallOptions call_;
};

}  // namespace

std::unique_ptr<Cluster> MakeApiCluster(kube::client::Client client, std::stop_token stop) {
  return std::make_unique<ApiCluster>(std::move(client), std::move(stop));
}

}  // namespace deployment_controller::controller

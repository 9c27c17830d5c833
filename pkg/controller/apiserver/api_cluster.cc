#include "controller/apiserver/api_cluster.h"

#include "controller/apiserver/field_ownership.h"
#include "controller/apiserver/patches.h"
#include "controller/apiserver/requests.h"
#include "snapshot/list_objects.h"
#include "snapshot/pod_events.h"

namespace deployment_controller::controller {
namespace {

class ApiCluster final : public Cluster {
 public:
  ApiCluster(kube::client::Client client, const ApiClusterOptions& options)
      : requests_(std::move(client), options), event_client_(options.event_client) {}

  kube::Result<apps::Deployment> GetDeployment(const kube::api::Identity& id) override {
    return DecodeReply<apps::Deployment>(requests_.Get(TargetOf<apps::Deployment>(id)));
  }

  kube::Result<StoredReplicaSet> GetReplicaSet(const std::string& ns,
                                               const std::string& name) override {
    return DecodeReply<StoredReplicaSet>(requests_.Get({apps::ReplicaSet::kResource, ns, name}));
  }

  kube::Result<std::vector<apps::Pod>> ListPods(const apps::Deployment& deployment) override {
    return snapshot::ListObjects<apps::Pod>(requests_.reader(),
                                            {apps::Pod::kResource, deployment.id.ns},
                                            {.label_selector = deployment.selector.ToString(),
                                             .stop = requests_.stop(),
                                             .retry_429_for = {}});
  }

  kube::Result<apps::PodEvents> ListPodEvents(const kube::api::Identity& pod) override {
    return snapshot::ListEventsOf(event_client_, pod, requests_.stop());
  }

  kube::Result<StoredReplicaSet> CreateReplicaSet(const apps::Deployment& owner,
                                                  const apps::NewReplicaSet& wanted) override {
    return DecodeReply<StoredReplicaSet>(requests_.Create(
        {apps::ReplicaSet::kResource, owner.id.ns}, apps::EncodeReplicaSet(owner, wanted)));
  }

  kube::Result<StoredReplicaSet> PatchReplicaSet(const apps::ReplicaSet& replica_set,
                                                 const ReplicaSetPatch& patch) override {
    // A merge patch would replace the whole list of owners.
    const bool owners = patch.adopt_by != nullptr || patch.release_by != nullptr;
    return DecodeReply<StoredReplicaSet>(requests_.Patch(
        TargetOf<apps::ReplicaSet>(replica_set.id, patch.as_status ? "status" : ""),
        owners ? kube::client::PatchType::kStrategicMerge : kube::client::PatchType::kMerge,
        EncodeReplicaSetPatch(replica_set, patch)));
  }

  kube::Result<void> DeleteReplicaSet(const apps::ReplicaSet& replica_set) override {
    return requests_.Delete(TargetOf<apps::ReplicaSet>(replica_set.id),
                            {.preconditions = {replica_set.id.uid, replica_set.id.version}});
  }

  kube::Result<apps::Deployment> RollBack(const apps::Deployment& deployment,
                                          const rollout::RollBack& edit) override {
    kube::Result<std::string> source = std::string();
    if (!edit.name.empty()) {
      source = requests_.Get({apps::ReplicaSet::kResource.As(kube::api::Encoding::kJson),
                              deployment.id.ns, edit.name});
    }
    if (!source) return source.error();
    const kube::Result<std::string> patch = EncodeRollBack(deployment, edit, *source);
    if (!patch) return patch.error();
    return DecodeReply<apps::Deployment>(requests_.Patch(TargetOf<apps::Deployment>(deployment.id),
                                                         kube::client::PatchType::kJson, *patch));
  }

  kube::Result<apps::Deployment> ReturnFields(const apps::Deployment& deployment) override {
    const kube::api::Identity& id = deployment.id;
    const kube::Result<std::string> json =
        requests_.Get({apps::Deployment::kResource.As(kube::api::Encoding::kJson), id.ns, id.name});
    if (!json) return json.error();
    const kube::Result<std::string> patch = EncodeReturnOfFields(*json);
    if (!patch) return patch.error();
    if (patch->empty()) return deployment;
    return DecodeReply<apps::Deployment>(
        requests_.Patch(TargetOf<apps::Deployment>(id), kube::client::PatchType::kMerge, *patch));
  }

  kube::Result<apps::Deployment> PatchStatus(const apps::Deployment& deployment,
                                             const rollout::StatusUpdate& update) override {
    return DecodeReply<apps::Deployment>(
        requests_.Patch(TargetOf<apps::Deployment>(deployment.id, "status"),
                        kube::client::PatchType::kMerge, EncodeStatusPatch(deployment, update)));
  }

 private:
  const Requests requests_;
  const kube::client::Client event_client_;
};

}  // namespace

std::unique_ptr<Cluster> MakeApiCluster(kube::client::Client client,
                                        const ApiClusterOptions& options) {
  return std::make_unique<ApiCluster>(std::move(client), options);
}

}  // namespace deployment_controller::controller

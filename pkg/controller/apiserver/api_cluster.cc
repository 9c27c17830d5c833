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

}  // namespace

std::unique_ptr<Cluster> MakeApiCluster(kube::client::Client client, ApiClusterOptions options) {
  return std::make_unique<ApiCluster>(std::move(client), std::move(options));
}

}  // namespace deployment_controller::controller

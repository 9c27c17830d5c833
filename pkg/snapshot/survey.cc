#include "snapshot/survey.h"

#include <unordered_map>

#include "apps/stored_replica_set.h"
#include "kube/cache/manual_informer.h"
#include "snapshot/caches.h"
#include "snapshot/list_objects.h"

namespace deployment_controller::snapshot {
namespace {

template <typename T>
kube::Result<std::vector<T>> List(const kube::client::Client& client,
                                  const kube::client::Target& target,
                                  const kube::client::ListOptions& options = {}) {
  kube::Result<std::vector<T>> objects = ListObjects<T>(client, target, options);
  if (objects) return objects;
  return objects.error().Wrap("list " + std::string(target.resource.plural) + " in " + target.ns);
}

kube::Result<std::vector<apps::Deployment>> ReadDeployments(const kube::client::Client& client,
                                                            const std::string& ns,
                                                            const std::string& name) {
  if (name.empty()) return List<apps::Deployment>(client, {apps::Deployment::kResource, ns});
  const kube::Result<std::string> bytes = client.Get({apps::Deployment::kResource, ns, name});
  if (!bytes) return bytes.error().Wrap("get deployment " + name + " in " + ns);
  kube::Result<apps::Deployment> deployment = apps::Deployment::Decode(*bytes);
  if (!deployment) return deployment.error();
  return std::vector{std::move(*deployment)};
}

template <typename T>
void Fill(kube::cache::ManualInformer<T>& informer, std::vector<T> objects) {
  informer.Replace(std::move(objects), {});
  informer.Process();
}

// Puts the objects into caches like the daemon's, so that both join them in the same way.
void VisitSnapshots(std::vector<apps::Deployment> deployments,
                    std::vector<apps::StoredReplicaSet> stored, std::vector<apps::Pod> pods,
                    const std::function<void(rollout::Snapshot)>& visit) {
  std::unordered_map<std::string, std::string> templates;
  std::vector<apps::ReplicaSet> replica_sets;
  for (auto& [object, pod_template] : stored) {
    templates[object.id.name] = std::move(pod_template);
    replica_sets.push_back(std::move(object));
  }
  kube::cache::ManualInformer<apps::Deployment> deployment_cache;
  kube::cache::ManualInformer<apps::ReplicaSet> replica_set_cache;
  kube::cache::ManualInformer<apps::Pod> pod_cache;
  const Caches caches({deployment_cache, replica_set_cache, pod_cache});
  Fill(deployment_cache, std::move(deployments));
  Fill(replica_set_cache, std::move(replica_sets));
  Fill(pod_cache, std::move(pods));

  for (const auto& deployment : caches.deployments.List()) {
    rollout::Snapshot snapshot = caches.SnapshotOf(deployment);
    snapshot.facts = {
        .deployment_is_live = true, .pods_are_live = true, .templates_compared = true};
    for (const auto& each : snapshot.replica_sets) {
      if (each->owner.empty()) continue;
      snapshot.facts.stored_templates[each->id.name] = templates[each->id.name];
    }
    visit(std::move(snapshot));
  }
}

}  // namespace

kube::Result<void> Survey(const kube::client::Client& client, const std::string& ns,
                          const std::string& name,
                          const std::function<void(rollout::Snapshot)>& visit) {
  auto deployments = ReadDeployments(client, ns, name);
  if (!deployments) return deployments.error();
  const kube::client::ListOptions selected{
      .label_selector = name.empty() ? "" : deployments->front().selector.ToString()};
  auto replica_sets =
      List<apps::StoredReplicaSet>(client, {apps::ReplicaSet::kResource, ns}, selected);
  if (!replica_sets) return replica_sets.error();
  auto pods = List<apps::Pod>(client, {apps::Pod::kResource, ns}, selected);
  if (!pods) return pods.error();

  VisitSnapshots(*std::move(deployments), *std::move(replica_sets), *std::move(pods), visit);
  return {};
}

}  // namespace deployment_controller::snapshot

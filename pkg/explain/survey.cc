#include "explain/survey.h"

#include <unordered_map>

#include "controller/cluster.h"
#include "controller/list_objects.h"

namespace deployment_controller::explain {
namespace {

template <typename T>
kube::Result<std::vector<T>> List(const kube::client::Client& client,
                                  const kube::client::Target& target,
                                  const kube::client::ListOptions& options = {}) {
  kube::Result<std::vector<T>> objects = controller::ListObjects<T>(client, target, options);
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

}  // namespace

kube::Result<std::vector<rollout::Snapshot>> Survey(const kube::client::Client& client,
                                                    const std::string& ns,
                                                    const std::string& name) {
  auto deployments = ReadDeployments(client, ns, name);
  if (!deployments) return deployments.error();
  const kube::client::ListOptions selected{
      .label_selector = name.empty() ? "" : deployments->front().selector.ToString()};
  const auto replica_sets =
      List<controller::StoredReplicaSet>(client, {apps::ReplicaSet::kResource, ns}, selected);
  if (!replica_sets) return replica_sets.error();
  auto pods = List<apps::Pod>(client, {apps::Pod::kResource, ns}, selected);
  if (!pods) return pods.error();

  std::unordered_map<kube::api::Uid, std::vector<std::shared_ptr<const apps::Pod>>> pods_by_owner;
  for (const apps::Pod& pod : *pods) {
    pods_by_owner[pod.owner].push_back(std::make_shared<const apps::Pod>(pod));
  }
  std::vector<rollout::Snapshot> snapshots;
  for (apps::Deployment& deployment : *deployments) {
    rollout::Snapshot& snapshot = snapshots.emplace_back();
    for (const auto& [object, pod_template] : *replica_sets) {
      if (object.owner != deployment.id.uid && !object.owner.empty()) continue;
      snapshot.replica_sets.push_back(std::make_shared<const apps::ReplicaSet>(object));
      snapshot.facts.stored_templates[object.id.name] = pod_template;
      const auto& owned = pods_by_owner[object.id.uid];
      snapshot.pods.insert(snapshot.pods.end(), owned.begin(), owned.end());
    }
    snapshot.deployment = std::make_shared<const apps::Deployment>(std::move(deployment));
  }
  return snapshots;
}

}  // namespace deployment_controller::explain

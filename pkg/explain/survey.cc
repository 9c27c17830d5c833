#include "explain/survey.h"

#include <unordered_map>

#include "controller/cluster.h"

namespace kube::explain {
namespace {

template <typename T>
Result<std::vector<T>> ListAll(const client::Client& client, const api::Resource& resource,
                               const std::string& ns, const std::string& selector) {
  std::vector<T> objects;
  const auto listed = client.List({resource, ns}, {.label_selector = selector},
                                  [&](std::string_view bytes) -> Result<void> {
                                    Result<T> object = T::Decode(bytes);
                                    if (!object) return object.error();
                                    objects.push_back(std::move(*object));
                                    return {};
                                  });
  if (!listed) return listed.error().Wrap("list " + std::string(resource.plural) + " in " + ns);
  return objects;
}

Result<std::vector<apps::Deployment>> ReadDeployments(const client::Client& client,
                                                      const std::string& ns,
                                                      const std::string& name) {
  if (name.empty()) return ListAll<apps::Deployment>(client, apps::Deployment::kResource, ns, "");
  const Result<std::string> bytes = client.Get({apps::Deployment::kResource, ns, name});
  if (!bytes) return bytes.error().Wrap("get deployment " + name + " in " + ns);
  Result<apps::Deployment> deployment = apps::Deployment::Decode(*bytes);
  if (!deployment) return deployment.error();
  return std::vector{std::move(*deployment)};
}

}  // namespace

Result<std::vector<rollout::Snapshot>> Survey(const client::Client& client, const std::string& ns,
                                              const std::string& name) {
  auto deployments = ReadDeployments(client, ns, name);
  if (!deployments) return deployments.error();
  const std::string selector = name.empty() ? "" : deployments->front().selector.ToString();
  const auto replica_sets =
      ListAll<controller::StoredReplicaSet>(client, apps::ReplicaSet::kResource, ns, selector);
  if (!replica_sets) return replica_sets.error();
  auto pods = ListAll<apps::Pod>(client, apps::Pod::kResource, ns, selector);
  if (!pods) return pods.error();

  std::unordered_map<api::Uid, std::vector<std::shared_ptr<const apps::Pod>>> pods_by_owner;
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

}  // namespace kube::explain

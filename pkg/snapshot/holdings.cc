#include "snapshot/holdings.h"

#include <utility>

namespace deployment_controller::snapshot {
namespace {

template <typename T>
void Store(kube::cache::ManualInformer<T>& informer, T object) {
  informer.Update(std::move(object));
  informer.Process();
}

template <typename T>
void Drop(kube::cache::ManualInformer<T>& informer, const T& object) {
  informer.Delete(object);
  informer.Process();
}

}  // namespace

void Holdings::Put(apps::Namespace ns) {
  const auto before = caches_.namespaces.Get(ns.id.Key());
  if (before && apps::Namespace::Unchanged(*before, ns)) return;
  for (const auto& each : caches_.deployments.InNamespace(ns.id.name)) Touch(each);
  Store(namespaces_, std::move(ns));
}

void Holdings::Put(apps::Deployment deployment) {
  const std::string key = deployment.id.Key();
  Store(deployments_, std::move(deployment));
  Touch(caches_.deployments.Get(key));
}

void Holdings::Put(apps::StoredReplicaSet replica_set) {
  const std::string key = replica_set.object.id.Key();
  if (const auto before = caches_.replica_sets.Get(key)) Touch(caches_.OwnerOf(*before));
  Touch(caches_.OwnerOf(replica_set.object));
  templates_[key] = std::move(replica_set.pod_template);
  Store(replica_sets_, std::move(replica_set.object));
}

void Holdings::Put(apps::PodWithMessage pod) {
  const std::string key = pod.object.id.Key();
  if (const auto before = caches_.pods.Get(key)) Touch(caches_.OwnerOf(*before));
  Touch(caches_.OwnerOf(pod.object));
  messages_.erase(key);
  if (!pod.termination_message.empty()) messages_[key] = std::move(pod.termination_message);
  Store(pods_, std::move(pod.object));
}

void Holdings::Remove(const apps::Namespace& ns) { Drop(namespaces_, ns); }

void Holdings::Remove(const apps::Deployment& deployment) {
  Touch(caches_.deployments.Get(deployment.id.Key()));
  Drop(deployments_, deployment);
}

void Holdings::Remove(const apps::StoredReplicaSet& replica_set) {
  Touch(caches_.OwnerOf(replica_set.object));
  templates_.erase(replica_set.object.id.Key());
  Drop(replica_sets_, replica_set.object);
}

void Holdings::Remove(const apps::PodWithMessage& pod) {
  Touch(caches_.OwnerOf(pod.object));
  messages_.erase(pod.object.id.Key());
  Drop(pods_, pod.object);
}

void Holdings::Touch(const kube::cache::Ptr<apps::Deployment>& deployment) {
  if (deployment) touched_[deployment->id.Key()] = deployment;
}

std::set<std::string> Holdings::Settle() {
  std::set<std::string> keys;
  for (const auto& [key, deployment] : std::exchange(touched_, {})) {
    keys.insert(key);
    const Groups::Wakes wakes = groups_.Refresh(*deployment);
    keys.insert(wakes.at_once.begin(), wakes.at_once.end());
    keys.insert(wakes.later.begin(), wakes.later.end());
  }
  return keys;
}

std::optional<rollout::Snapshot> Holdings::SnapshotOf(const std::string& key) {
  const auto deployment = caches_.deployments.Get(key);
  if (!deployment) return std::nullopt;
  rollout::Snapshot snapshot = caches_.SnapshotOf(deployment);
  snapshot.group = groups_.ViewFor(*deployment);
  snapshot.facts = {.deployment_is_live = true, .pods_are_live = true, .templates_compared = true};
  for (const auto& each : snapshot.replica_sets) {
    if (!each->owner.empty())
      snapshot.facts.stored_templates[each->id.name] = templates_[each->id.Key()];
  }
  return snapshot;
}

std::string Holdings::TerminationMessageOf(const apps::Pod& pod) const {
  const auto found = messages_.find(pod.id.Key());
  return found != messages_.end() ? found->second : "";
}

}  // namespace deployment_controller::snapshot

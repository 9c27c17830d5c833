#include "snapshot/caches.h"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <limits>
#include <set>
#include <tuple>

namespace deployment_controller::snapshot {
namespace {

using IndexValues = std::vector<std::string>;

constexpr const char* kByUid = "uid";
constexpr const char* kBySelector = "selector";
constexpr const char* kByOwner = "owner";
constexpr const char* kOrphansByLabel = "orphan-label";

// An index has a value for each Deployment, and one as short as a hash takes no allocation. Whoever
// asks by it must leave out the objects that only share the hash.
std::string ShortKey(size_t hash) {
  const auto bytes = std::bit_cast<std::array<char, sizeof hash>>(hash);
  return {bytes.data(), bytes.size()};
}

std::string SelectorKey(const apps::Deployment& deployment) {
  return ShortKey(
      std::hash<std::string>()(deployment.id.ns + '/' + deployment.selector.ToString()));
}

std::string LabelKey(std::string_view ns, std::string_view key, std::string_view value) {
  return std::string(ns).append("/").append(key).append("=").append(value);
}

template <typename T>
IndexValues OwnerValue(const T& object) {
  if (object.owner.empty()) return {};
  return {ShortKey(object.owner.Hash())};
}

// An owner reference counts only within the owner's namespace.
template <typename T>
std::vector<kube::cache::Ptr<T>> OwnedBy(const kube::api::Identity& owner,
                                         const kube::cache::Lister<T>& lister) {
  std::vector<kube::cache::Ptr<T>> owned = lister.ByIndex(kByOwner, ShortKey(owner.uid.Hash()));
  std::erase_if(
      owned, [&](const auto& each) { return each->owner != owner.uid || each->id.ns != owner.ns; });
  return owned;
}

// An orphan is indexed under its namespace, under the key of each label, and under each label.
IndexValues OrphanValues(const apps::ReplicaSet& replica_set) {
  if (!replica_set.owner.empty()) return {};
  IndexValues values = {replica_set.id.ns};
  for (const auto& [key, value] : replica_set.labels.Entries()) {
    values.push_back(replica_set.id.ns + '/' + std::string(key));
    values.push_back(LabelKey(replica_set.id.ns, key, value));
  }
  return values;
}

// One query for each term of the selector. An orphan that matches the term is indexed under at
// least one of the query's values.
std::vector<IndexValues> OrphanQueries(const apps::Deployment& deployment) {
  const std::string& ns = deployment.id.ns;
  std::vector<IndexValues> queries = {{ns}};
  for (const auto& [key, value] : deployment.selector.match_labels.Entries()) {
    queries.push_back({LabelKey(ns, key, value)});
  }
  for (const apps::Requirement& each : deployment.selector.expressions) {
    if (each.op == "Exists") queries.push_back({ns + '/' + each.key});
    if (each.op != "In") continue;
    IndexValues& query = queries.emplace_back();
    for (const std::string& value : std::set(each.values.begin(), each.values.end())) {
      query.push_back(LabelKey(ns, each.key, value));
    }
  }
  return queries;
}

}  // namespace

Caches::Caches(const Informers& informers)
    : deployments(informers.deployments.lister()),
      replica_sets(informers.replica_sets.lister()),
      pods(informers.pods.lister()),
      namespaces(informers.namespaces.lister()) {
  informers.deployments.AddIndex(kByUid, [](const apps::Deployment& each) {
    return IndexValues{ShortKey(each.id.uid.Hash())};
  });
  informers.deployments.AddIndex(
      kBySelector, [](const apps::Deployment& each) { return IndexValues{SelectorKey(each)}; });
  informers.replica_sets.AddIndex(kByOwner, OwnerValue<apps::ReplicaSet>);
  informers.replica_sets.AddIndex(kOrphansByLabel, OrphanValues);
  informers.pods.AddIndex(kByOwner, OwnerValue<apps::Pod>);
}

rollout::Snapshot Caches::SnapshotOf(kube::cache::Ptr<apps::Deployment> deployment) const {
  rollout::Snapshot snapshot{.ns = namespaces.Get("", deployment->id.ns),
                             .same_selector = EarlierWithSameSelector(*deployment)};
  // Orphans are read first. In the other order, a ReplicaSet that is adopted between the two reads
  // would be missed by both.
  snapshot.replica_sets = OrphansFor(*deployment);
  for (auto& owned : OwnedBy(deployment->id, replica_sets)) {
    std::erase_if(snapshot.replica_sets,
                  [&](const auto& each) { return each->id.name == owned->id.name; });
    snapshot.replica_sets.push_back(std::move(owned));
  }
  snapshot.pods_version = pods.position().version;
  for (const auto& replica_set : snapshot.replica_sets) {
    std::ranges::move(OwnedBy(replica_set->id, pods), std::back_inserter(snapshot.pods));
  }
  snapshot.deployment = std::move(deployment);
  return snapshot;
}

rollout::Snapshot Caches::SnapshotWithoutPods(kube::cache::Ptr<apps::Deployment> deployment) const {
  rollout::Snapshot snapshot{.ns = namespaces.Get("", deployment->id.ns),
                             .replica_sets = OwnedBy(deployment->id, replica_sets)};
  snapshot.deployment = std::move(deployment);
  return snapshot;
}

std::vector<kube::cache::Ptr<apps::ReplicaSet>> Caches::OrphansFor(
    const apps::Deployment& deployment) const {
  if (replica_sets.CountByIndex(kOrphansByLabel, deployment.id.ns) == 0) return {};

  IndexValues narrowest;
  size_t fewest = std::numeric_limits<size_t>::max();
  for (IndexValues& query : OrphanQueries(deployment)) {
    size_t count = 0;
    for (const std::string& value : query) {
      count += replica_sets.CountByIndex(kOrphansByLabel, value);
    }
    if (count < fewest) std::tie(fewest, narrowest) = std::pair(count, std::move(query));
  }
  std::vector<kube::cache::Ptr<apps::ReplicaSet>> orphans;
  for (const std::string& value : narrowest) {
    for (auto& each : replica_sets.ByIndex(kOrphansByLabel, value)) {
      if (deployment.selector.Matches(each->labels)) orphans.push_back(std::move(each));
    }
  }
  return orphans;
}

std::string Caches::EarlierWithSameSelector(const apps::Deployment& deployment) const {
  const auto same = deployments.ByIndex(kBySelector, SelectorKey(deployment));
  const apps::Deployment* earliest = nullptr;
  for (const auto& other : same) {
    // Creation times are whole seconds, so two Deployments of the same age each name the other.
    if (other->id.name == deployment.id.name || other->created > deployment.created) continue;
    if (other->id.ns != deployment.id.ns ||
        other->selector.ToString() != deployment.selector.ToString())
      continue;
    if (earliest == nullptr || other->created < earliest->created) earliest = other.get();
  }
  return earliest != nullptr ? earliest->id.name : "";
}

kube::cache::Ptr<apps::Deployment> Caches::OwnerOf(const apps::ReplicaSet& replica_set) const {
  for (const auto& each : deployments.ByIndex(kByUid, ShortKey(replica_set.owner.Hash()))) {
    if (each->id.uid == replica_set.owner && each->id.ns == replica_set.id.ns) return each;
  }
  return nullptr;
}

kube::cache::Ptr<apps::Deployment> Caches::OwnerOf(const apps::Pod& pod) const {
  const auto replica_set = replica_sets.Get(pod.id.ns, pod.OwnerName());
  return replica_set && replica_set->id.uid == pod.owner ? OwnerOf(*replica_set) : nullptr;
}

std::vector<kube::cache::Ptr<apps::Deployment>> Caches::Selecting(
    std::string_view ns, const std::vector<apps::StringMap>& label_sets) const {
  auto selecting = deployments.InNamespace(ns);
  std::erase_if(selecting, [&](const auto& each) {
    return std::ranges::none_of(
        label_sets, [&](const apps::StringMap& labels) { return each->selector.Matches(labels); });
  });
  return selecting;
}

}  // namespace deployment_controller::snapshot

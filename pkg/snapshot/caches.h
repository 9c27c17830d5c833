#pragma once

#include <memory>
#include <vector>

#include "apps/deployment.h"
#include "apps/namespace.h"
#include "apps/pod.h"
#include "apps/replica_set.h"
#include "kube/cache/informer.h"
#include "kube/cache/lister.h"
#include "rollout/model/snapshot.h"

namespace deployment_controller::snapshot {

struct Informers {
  kube::cache::Informer<apps::Deployment>& deployments;
  kube::cache::Informer<apps::ReplicaSet>& replica_sets;
  kube::cache::Informer<apps::Pod>& pods;
  kube::cache::Informer<apps::Namespace>& namespaces;  // It is empty if they may not be read.
};

// Joins a Deployment with its ReplicaSets and pods, for the daemon and for the commands. Thanks to
// indexes, the cost of an answer does not depend on how many other objects share the namespace.
//
// Thread-safe.
class Caches {
 public:
  // Adds its indexes to the informers.
  explicit Caches(const Informers& informers);

  rollout::Snapshot SnapshotOf(kube::cache::Ptr<apps::Deployment> deployment) const;
  // It has only the Deployment, its Namespace and the ReplicaSets that it owns.
  rollout::Snapshot SnapshotWithoutPods(kube::cache::Ptr<apps::Deployment> deployment) const;

  // Null unless the owner is a Deployment in the cache.
  kube::cache::Ptr<apps::Deployment> OwnerOf(const apps::ReplicaSet& replica_set) const;
  kube::cache::Ptr<apps::Deployment> OwnerOf(const apps::Pod& pod) const;

  // The Deployments that would adopt an orphan with one of these sets of labels.
  std::vector<kube::cache::Ptr<apps::Deployment>> Selecting(
      std::string_view ns, const std::vector<apps::StringMap>& label_sets) const;

  const kube::cache::Lister<apps::Deployment> deployments;
  const kube::cache::Lister<apps::ReplicaSet> replica_sets;
  const kube::cache::Lister<apps::Pod> pods;
  const kube::cache::Lister<apps::Namespace> namespaces;

 private:
  std::vector<kube::cache::Ptr<apps::ReplicaSet>> OrphansFor(
      const apps::Deployment& deployment) const;
  std::string EarlierWithSameSelector(const apps::Deployment& deployment) const;
};

}  // namespace deployment_controller::snapshot

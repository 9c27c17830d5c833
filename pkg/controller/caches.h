#pragma once

#include <memory>
#include <vector>

#include "apps/deployment.h"
#include "apps/pod.h"
#include "apps/replica_set.h"
#include "kube/cache/informer.h"
#include "kube/cache/lister.h"
#include "rollout/snapshot.h"

namespace kube::controller {

struct Informers {
  cache::Informer<apps::Deployment>& deployments;
  cache::Informer<apps::ReplicaSet>& replica_sets;
  cache::Informer<apps::Pod>& pods;
};

// Who belongs to whom. Indexes make each answer cost only what concerns it, however many other
// objects share the namespace.
//
// Thread-safe.
class Caches {
 public:
  // Adds the indexes.
  explicit Caches(const Informers& informers);

  rollout::Snapshot SnapshotOf(cache::Ptr<apps::Deployment> deployment) const;

  // Null if the controller is no Deployment that the cache has.
  cache::Ptr<apps::Deployment> OwnerOf(const apps::ReplicaSet& replica_set) const;
  cache::Ptr<apps::Deployment> OwnerOf(const apps::Pod& pod) const;

  // The Deployments that would adopt it.
  std::vector<cache::Ptr<apps::Deployment>> Selecting(const apps::ReplicaSet& orphan) const;

  const cache::Lister<apps::Deployment> deployments;
  const cache::Lister<apps::ReplicaSet> replica_sets;
  const cache::Lister<apps::Pod> pods;

 private:
  std::vector<cache::Ptr<apps::ReplicaSet>> OrphansFor(const apps::Deployment& deployment) const;
  std::string EarlierWithSameSelector(const apps::Deployment& deployment) const;
};

}  // namespace kube::controller

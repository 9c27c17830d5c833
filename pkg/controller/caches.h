#pragma once

#include <memory>
#include <vector>

#include "apps/deployment.h"
#include "apps/pod.h"
#include "apps/replica_set.h"
#include "kube/cache/informer.h"
#include "kube/cache/lister.h"
#include "rollout/snapshot.h"

namespace deployment_controller::controller {

struct Informers {
  kube::cache::Informer<apps::Deployment>& deployments;
  kube::cache::Informer<apps::ReplicaSet>& replica_sets;
  kube::cache::Informer<apps::Pod>& pods;
};

// Who belongs to whom. Indexes make each answer cost only what concerns it, however many other
// objects share the namespace.
//
// Thread-safe.
class Caches {
 public:
  // Adds the indexes.
  explicit Caches(const Informers& informers);

  rollout::Snapshot SnapshotOf(kube::cache::Ptr<apps::Deployment> deployment) const;

  // Null if the controller is no Deployment that the cache has.
  kube::cache::Ptr<apps::Deployment> OwnerOf(const apps::ReplicaSet& replica_set) const;
  kube::cache::Ptr<apps::Deployment> OwnerOf(const apps::Pod& pod) const;

  // The Deployments that would adopt it.
  std::vector<kube::cache::Ptr<apps::Deployment>> Selecting(const apps::ReplicaSet& orphan) const;

  const kube::cache::Lister<apps::Deployment> deployments;
  const kube::cache::Lister<apps::ReplicaSet> replica_sets;
  const kube::cache::Lister<apps::Pod> pods;

 private:
  std::vector<kube::cache::Ptr<apps::ReplicaSet>> OrphansFor(
      const apps::Deployment& deployment) const;
  std::string EarlierWithSameSelector(const apps::Deployment& deployment) const;
};

}  // namespace deployment_controller::controller

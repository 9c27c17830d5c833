#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include "apps/stored_replica_set.h"
#include "kube/cache/manual_informer.h"
#include "snapshot/caches.h"
#include "snapshot/groups.h"

namespace deployment_controller::snapshot {

// The objects that a command has read, in caches like the daemon's, so that both join them in the
// same way. A key is a Deployment's "namespace/name".
//
// Not thread-safe.
class Holdings {
 public:
  void Put(apps::Namespace ns);
  void Put(apps::Deployment deployment);
  void Put(apps::StoredReplicaSet replica_set);
  void Put(apps::PodWithMessage pod);

  void Remove(const apps::Namespace& ns);
  void Remove(const apps::Deployment& deployment);
  void Remove(const apps::StoredReplicaSet& replica_set);
  void Remove(const apps::PodWithMessage& pod);

  // Brings the groups up to date, and returns the keys that the changes since the last call
  // concern. It must be called between a change and SnapshotOf.
  std::set<std::string> Settle();

  // It is empty if there is no such Deployment. It has the view of the group and the templates of
  // the ReplicaSets, and is marked as read from the server.
  std::optional<rollout::Snapshot> SnapshotOf(const std::string& key);

  std::string TerminationMessageOf(const apps::Pod& pod) const;

 private:
  void Touch(const kube::cache::Ptr<apps::Deployment>& deployment);

  kube::cache::ManualInformer<apps::Deployment> deployments_;
  kube::cache::ManualInformer<apps::ReplicaSet> replica_sets_;
  kube::cache::ManualInformer<apps::Pod> pods_;
  kube::cache::ManualInformer<apps::Namespace> namespaces_;
  const Caches caches_{{deployments_, replica_sets_, pods_, namespaces_}};
  Groups groups_{caches_};
  std::unordered_map<std::string, std::string> templates_;  // By the ReplicaSet's key.
  std::unordered_map<std::string, std::string> messages_;   // By the pod's key.
  std::map<std::string, kube::cache::Ptr<apps::Deployment>> touched_;
};

}  // namespace deployment_controller::snapshot

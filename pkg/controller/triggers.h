#pragma once

#include <atomic>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "controller/fence.h"
#include "controller/other_controller.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "kube/workqueue/work_queue.h"
#include "snapshot/caches.h"
#include "snapshot/groups.h"

namespace deployment_controller::controller {

// The informers' handlers: they queue each Deployment that a change may concern.
//
// Thread-safe. The informers must stop before it is destroyed.
class Triggers {
 public:
  // `other` hears of every update of a Deployment, unless it is null. With a `fence`, it hears
  // only of those behind it.
  Triggers(const snapshot::Informers& informers, const snapshot::Caches& caches,
           kube::workqueue::WorkQueue& queue, OtherController* other, Fence* fence,
           const kube::Clock& clock);

  // Queues every Deployment. Before this call all events are ignored, since a standby has no work.
  void Start();

  void WakeAll();
  void FenceChanged();
  // For a Deployment that may no longer exist.
  void WakeUrgently(const std::string& key) { queue_.Add(key, kube::workqueue::Lane::kUrgent); }

  // Matching orphans with Deployments would hold up the watch of all ReplicaSets, so a handler only
  // queues a key for their namespace. The worker that takes such a key calls WakeAdopters.
  static bool StandsForOrphans(std::string_view key);
  void WakeAdopters(const std::string& key);

  // The Deployment's group, with the Deployment itself as the caches have it now.
  rollout::GroupView GroupOf(const apps::Deployment& deployment);

 private:
  void RefreshGroup(const apps::Deployment& deployment);
  bool IsOurs(const std::string& ns) const;
  bool OnlyWeMayWrite(const apps::Deployment& deployment) const;
  void NamespaceChanged(const std::string& ns);
  void Wake(const kube::cache::Ptr<apps::Deployment>& deployment);
  void DeploymentDeleted(const apps::Deployment& deployment);
  void DeploymentChanged(const apps::Deployment& deployment);
  void ReplicaSetChanged(const apps::ReplicaSet* before, const apps::ReplicaSet* after);
  void QueueOrphan(const apps::ReplicaSet& orphan);
  void PodChanged(const apps::Pod& pod, bool ended);

  const snapshot::Caches& caches_;
  kube::workqueue::WorkQueue& queue_;
  OtherController* const other_;
  Fence* const fence_;
  snapshot::Groups groups_;
  std::atomic<bool> started_ = false;
  bool replica_sets_listed_ = false;  // Only the ReplicaSet handlers use it.

  kube::Mutex mutex_;
  // The labels of the orphans that are still to be matched, by the key that was queued for them.
  std::map<std::string, std::vector<apps::StringMap>> new_orphans_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace deployment_controller::controller

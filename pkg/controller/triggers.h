#pragma once

#include <atomic>

#include "controller/caches.h"
#include "controller/other_controller.h"
#include "kube/util/clock.h"
#include "kube/workqueue/work_queue.h"

namespace deployment_controller::controller {

// Urgent while a generation is unobserved or replicas are on the move, whatever caused the wake-up.
kube::workqueue::Lane LaneOf(const apps::Deployment& deployment);

// The informers' handlers: they queue each Deployment that a change may concern.
//
// Thread-safe. Must outlive the informers' running.
class Triggers {
 public:
  // `other` hears of every update of a Deployment, unless it is null.
  Triggers(const Informers& informers, const Caches& caches, kube::workqueue::WorkQueue& queue,
           OtherController* other, const kube::Clock& clock);

  // Until this is called, events are ignored: a standby has no work. Queues every Deployment.
  void Start();

  void WakeAll();

 private:
  void Wake(const kube::cache::Ptr<apps::Deployment>& deployment);
  void DeploymentChanged(const apps::Deployment& deployment);
  void ReplicaSetChanged(const apps::ReplicaSet* before, const apps::ReplicaSet* after);
  void PodChanged(const apps::Pod& pod, bool ended);

  const Caches& caches_;
  kube::workqueue::WorkQueue& queue_;
  std::atomic<bool> started_ = false;
  bool replica_sets_listed_ = false;  // Only their listener's thread uses it.
};

}  // namespace deployment_controller::controller

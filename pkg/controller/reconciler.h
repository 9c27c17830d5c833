#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "controller/fence.h"
#include "controller/other_controller.h"
#include "controller/pass/barriers.h"
#include "controller/pass/memory.h"
#include "controller/pass/pass.h"
#include "controller/pass/report.h"
#include "controller/ports/cluster.h"
#include "controller/ports/listener.h"
#include "controller/ports/notifier.h"
#include "controller/triggers.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "kube/workqueue/work_queue.h"
#include "mode/mode.h"
#include "snapshot/caches.h"
#include "traffic/steering.h"

namespace deployment_controller::controller {

// A cache that lacks a write of ours for this long is no longer following the server.
inline constexpr std::chrono::seconds kLongestCacheWait(30);

// What only some daemons have.
struct Extensions {
  // Set in coexist mode. The WritePolicy then holds behind the fence, and the rest is only
  // observed.
  Fence* fence = nullptr;
  // Set if there is a checks file.
  CheckSource* checks = nullptr;
  // Set in the modes that run rollouts.
  traffic::NetworkApi* network = nullptr;
  traffic::Settings routing;
  ConfigStore* config_maps = nullptr;
  TestRunner* tests = nullptr;
  // Set if there is a notifications file.
  Notifier* notifier = nullptr;
};

// The controller without its threads. The informers' handlers fill the queue. Whoever takes a key
// from it calls Reconcile, and then SetTimers. No decision is made from a cache that lacks our own
// earlier writes.
//
// Several threads may call it, each with another key. The informers must stop before it is
// destroyed.
class Reconciler {
 public:
  Reconciler(WritePolicy policy, const snapshot::Informers& informers,
             kube::workqueue::WorkQueue& queue, Cluster& cluster, OtherController& other,
             Listener listener, const kube::Clock& clock, const Extensions& extensions = {});

  // Queues every Deployment. Call it once the caches are filled.
  void Start();

  // Runs one pass over the Deployment "namespace/name", unless that has to wait for the caches.
  // The queue may also hold a key for Triggers::WakeAdopters.
  Report Reconcile(const std::string& key);

  // Somebody must drive it, or the diagnosis goes on without the pods' Events.
  PodEventReader& pod_events() { return pod_events_; }

 private:
  Memory& MemoryOf(const std::string& key, const kube::api::Uid& uid);
  void Forget(const std::string& key);
  rollout::Snapshot SnapshotOf(const kube::cache::Ptr<apps::Deployment>& deployment);
  Report WaitForCaches(Memory& memory) const;
  Report PassOrWaitForWatch(rollout::Snapshot snapshot, Memory& memory);
  Report RunPass(rollout::Snapshot snapshot, Memory& memory);
  Fencing FencingOf(const rollout::Snapshot& snapshot, Side side, const HandOver& state) const;
  WritePolicy PolicyIn(const std::string& ns, bool ours);
  void TimeWithheldWrite(Pass& pass);

  const WritePolicy policy_;
  const kube::Clock& clock_;
  Cluster& cluster_;
  OtherController& other_;
  const Extensions extensions_;
  const Listener listener_;
  const snapshot::Caches caches_;
  Triggers triggers_;
  Barriers barriers_;
  PodEventReader pod_events_;
  VersionSkew version_skew_;

  kube::Mutex mutex_;
  // The mutex guards only the map. Each value belongs to the worker that has its key.
  std::unordered_map<std::string, Memory> memories_ KUBE_GUARDED_BY(mutex_);
  // It comes last, since its watches wake Deployments until it is destroyed.
  std::optional<traffic::Steering> steering_;
};

}  // namespace deployment_controller::controller

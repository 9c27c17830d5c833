#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "controller/caches.h"
#include "controller/cluster.h"
#include "controller/memory.h"
#include "controller/other_controller.h"
#include "controller/pass.h"
#include "controller/triggers.h"
#include "kube/cache/write_barrier.h"
#include "kube/util/clock.h"
#include "kube/workqueue/work_queue.h"
#include "mode/mode.h"

namespace deployment_controller::controller {

// A cache that lacks a write of ours for this long is no longer following the server.
inline constexpr std::chrono::seconds kCachePatience(30);

enum class Outcome { kSuccess, kError, kConflict, kWaiting };

// What came of one key, for metrics and logs.
struct Report {
  Outcome outcome = Outcome::kSuccess;
  std::optional<kube::Error> error;
  std::optional<std::string> stall_reason;  // Empty text: none. Unset: not known this time.
  std::optional<std::string> disagreement;  // Likewise. In shadow mode, a write long overdue.
  bool began_restore = false;
  bool undone = false;
  bool caches_overdue =
      false;  // They have lacked a write of ours for so long that a relist is due.
};

// The controller without its threads: handlers fill the queue, and whoever takes a key from it
// calls Reconcile. No decision is made from a cache that lacks our own earlier writes.
//
// Thread-safe, for different keys. Must outlive the informers' running.
class Reconciler {
 public:
  Reconciler(Mode mode, const Informers& informers, kube::workqueue::WorkQueue& queue,
             Cluster& cluster, OtherController& other, Listener listener, const kube::Clock& clock);

  // Call it once the caches are filled.
  void Start() { triggers_.Start(); }

  // Runs one pass, and queues the key again if it needs another.
  Report Reconcile(const std::string& key);

 private:
  Memory& MemoryOf(const std::string& key, const kube::api::Uid& uid);
  void Forget(const std::string& key);
  bool AwaitsWatch(const rollout::Snapshot& snapshot, Memory& memory) const;
  Report Wait(const apps::Deployment& deployment, Memory& memory);
  void KeepEffects(const apps::Deployment& deployment, Effects& effects, Memory& memory);
  void ScheduleRetry(const apps::Deployment& deployment, const PassResult& result, Memory& memory);
  std::string WatchOthersWork(const std::string& key, const std::string& work, Memory& memory);

  const Mode mode_;
  const kube::Clock& clock_;
  kube::workqueue::WorkQueue& queue_;
  Cluster& cluster_;
  OtherController& other_;
  const Listener listener_;
  const Caches caches_;
  Triggers triggers_;
  kube::cache::WriteBarrier deployment_writes_;
  kube::cache::WriteBarrier replica_set_writes_;

  std::mutex mutex_;
  // The map is guarded by mutex_. Each value belongs to the worker that has its key.
  std::unordered_map<std::string, Memory> memories_;
};

}  // namespace deployment_controller::controller

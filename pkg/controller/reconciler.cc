#include "controller/reconciler.h"

#include <algorithm>

namespace deployment_controller::controller {
namespace {

// After a conflict, how long the watch gets to bring the newer object before it is read instead.
constexpr std::chrono::seconds kWatchPatience(2);

// The longest wait after a failure that may end at any moment, such as an outage.
constexpr std::chrono::seconds kLongestOutageRetry(4);

// In shadow mode, how long the real controller gets to do what we would.
constexpr std::chrono::seconds kShadowPatience(5);

Outcome OutcomeOf(const PassResult& result) {
  if (!result.error) return result.backed_off ? Outcome::kWaiting : Outcome::kSuccess;
  return result.error->code == kube::ErrorCode::kConflict ? Outcome::kConflict : Outcome::kError;
}

}  // namespace

Reconciler::Reconciler(Mode mode, const Informers& informers, kube::workqueue::WorkQueue& queue,
                       Cluster& cluster, OtherController& other, Listener listener,
                       const kube::Clock& clock)
    : mode_(mode),
      clock_(clock),
      queue_(queue),
      cluster_(cluster),
      other_(other),
      listener_(std::move(listener)),
      caches_(informers),
      triggers_(informers, caches_, queue, mode == Mode::kManage ? &other : nullptr, clock),
      deployment_writes_(clock),
      replica_set_writes_(clock) {}

Report Reconciler::Reconcile(const std::string& key) {
  // The positions vouch only for objects that are read after them.
  const kube::cache::Position deployments_seen = caches_.deployments.position();
  const kube::cache::Position replica_sets_seen = caches_.replica_sets.position();
  const kube::cache::Ptr<apps::Deployment> deployment = caches_.deployments.Get(key);
  if (!deployment) {
    Forget(key);
    return {.stall_reason = "", .disagreement = ""};
  }
  Memory& memory = MemoryOf(key, deployment->id.uid);
  if (!deployment_writes_.CaughtUp(memory.uid, deployments_seen) ||
      !replica_set_writes_.CaughtUp(memory.uid, replica_sets_seen)) {
    return Wait(*deployment, memory);
  }
  rollout::Snapshot snapshot = caches_.SnapshotOf(deployment);
  if (AwaitsWatch(snapshot, memory)) return {.outcome = Outcome::kWaiting};
  memory.waiting_since.reset();

  PassResult result =
      RunPass(cluster_, clock_, listener_, mode_, other_.Active(), std::move(snapshot), memory);
  KeepEffects(*deployment, result.effects, memory);
  ScheduleRetry(*deployment, result, memory);
  if (result.again) queue_.AddAfter(key, *result.again, LaneOf(*deployment));

  return {.outcome = OutcomeOf(result),
          .error = std::move(result.error),
          .stall_reason = std::move(result.stall_reason),
          .disagreement = WatchOthersWork(key, result.undone_work, memory),
          .began_restore = result.began_restore,
          .undone = result.effects.undone};
}

Memory& Reconciler::MemoryOf(const std::string& key, const kube::api::Uid& uid) {
  std::unique_lock lock(mutex_);
  if (const auto known = memories_.find(key); known != memories_.end()) {
    if (known->second.uid == uid) return known->second;
    lock.unlock();
    Forget(key);
    lock.lock();
  }
  return memories_.emplace(key, Memory{.uid = uid}).first->second;
}

void Reconciler::Forget(const std::string& key) {
  queue_.Forget(key);
  const std::scoped_lock lock(mutex_);
  if (const auto forgotten = memories_.extract(key)) {
    deployment_writes_.Forget(forgotten.mapped().uid);
    replica_set_writes_.Forget(forgotten.mapped().uid);
  }
}

// The write's own event wakes the key. The timer is only for a cache that has gone deaf.
Report Reconciler::Wait(const apps::Deployment& deployment, Memory& memory) {
  const kube::SteadyTime now = clock_.Steady();
  const bool overdue = memory.waiting_since && now - *memory.waiting_since >= kCachePatience;
  if (overdue || !memory.waiting_since) memory.waiting_since = now;
  queue_.AddAfter(deployment.id.Key(), *memory.waiting_since + kCachePatience - now,
                  kube::workqueue::Lane::kBackground);
  return {.outcome = Outcome::kWaiting, .caches_overdue = overdue};
}

// A conflict is ordinary, since the ReplicaSet controller writes the same objects. Its cause is on
// its way through the watch, which is cheaper than a read.
bool Reconciler::AwaitsWatch(const rollout::Snapshot& snapshot, Memory& memory) const {
  if (!memory.doubt || memory.doubt->cause != Doubt::Cause::kWatchedConflict) return false;
  if (memory.doubt->StateIn(snapshot).version != memory.doubt->before.version) {
    memory.doubt.reset();
    return false;
  }
  const kube::Duration left = memory.doubted_at + kWatchPatience - clock_.Steady();
  if (left <= kube::Duration::zero()) return false;
  queue_.AddAfter(snapshot.deployment->id.Key(), left, LaneOf(*snapshot.deployment));
  return true;
}

void Reconciler::KeepEffects(const apps::Deployment& deployment, Effects& effects, Memory& memory) {
  if (!effects.deployment_version.empty()) {
    deployment_writes_.Wrote(memory.uid, effects.deployment_version);
  }
  if (!effects.replica_set_version.empty()) {
    replica_set_writes_.Wrote(memory.uid, effects.replica_set_version);
  }
  if (effects.doubt) {
    memory.doubt = std::make_unique<const Doubt>(*std::move(effects.doubt));
    memory.doubted_at = clock_.Steady();
  }
  for (const rollout::Notice& event : effects.events) listener_.on_event(deployment.id, event);
}

void Reconciler::ScheduleRetry(const apps::Deployment& deployment, const PassResult& result,
                               Memory& memory) {
  const std::string key = deployment.id.Key();
  if (!result.error) {
    if (result.backed_off || !memory.failure) return;
    memory.failure.reset();
    return queue_.Forget(key);
  }
  const kube::Error& error = *result.error;
  if (error.code == kube::ErrorCode::kConflict) {
    return queue_.AddAfter(key, kWatchPatience, LaneOf(deployment));
  }

  const kube::SteadyTime now = clock_.Steady();
  const bool outright = IsOutrightRefusal(error);
  const bool advanced = !outright && result.effects.lost_write_landed;
  // A server that is starting refuses for a moment, which must not inherit the outage's delay.
  // Nor does a rollout that advances, though its replies are lost, slow down with every step.
  if (!memory.failure || memory.failure->outright != outright || advanced) {
    memory.failure = {.since = now, .outright = outright};
    queue_.Forget(key);
  }
  kube::Duration delay = queue_.AddRateLimited(key, LaneOf(deployment), error.retry_after);
  if (const kube::Duration cap = std::max(kLongestOutageRetry, error.retry_after);
      !outright && delay > cap) {
    queue_.AddAfter(key, delay = cap, LaneOf(deployment));
  }
  memory.failure->step = result.failed_step;
  memory.failure->retry_at = now + delay;
  memory.failure->generation = deployment.generation;
  memory.failure->status_works = result.status_works;
}

// Times the work that another controller should do. Returns it once a shadow should report it.
std::string Reconciler::WatchOthersWork(const std::string& key, const std::string& work,
                                        Memory& memory) {
  if (work.empty()) {
    memory.due_since.reset();
    return {};
  }
  const kube::SteadyTime now = clock_.Steady();
  if (!memory.due_since) memory.due_since = now;
  const kube::SteadyTime overdue_at = mode_ == Mode::kShadow ? *memory.due_since + kShadowPatience
                                                             : other_.GiveUpAt(*memory.due_since);
  if (now < overdue_at) {
    queue_.AddAfter(key, overdue_at - now, kube::workqueue::Lane::kBackground);
    return {};
  }
  if (mode_ == Mode::kShadow) return work;
  other_.GiveUp();
  triggers_.WakeAll();
  return {};
}

}  // namespace deployment_controller::controller

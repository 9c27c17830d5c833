#include "controller/reconciler.h"

#include "controller/hand_back.h"
#include "controller/lanes.h"
#include "controller/leave_route.h"
#include "controller/pass/config_maps.h"
#include "controller/pass/marks.h"
#include "controller/pass/status_writer.h"
#include "controller/pass/steps.h"
#include "controller/pass/telling.h"
#include "controller/pass/test_jobs.h"
#include "rollout/records/canary_condition.h"
#include "rollout/traffic/route_needs.h"

namespace deployment_controller::controller {
namespace {

using kube::workqueue::Lane;

// In shadow mode, how long the real controller gets to make a write that we would make.
constexpr std::chrono::seconds kLongestDisagreement(5);

Outcome OutcomeOf(const Attempt& attempt) {
  if (!attempt.error) return attempt.backing_off ? Outcome::kWaiting : Outcome::kSuccess;
  return Classify(*attempt.error) == Failure::kConflict ? Outcome::kConflict : Outcome::kError;
}

// Hands the pass what earlier ones have learned, apart from what no longer applies.
void Recall(Pass& pass) {
  const apps::Deployment& deployment = *pass.snapshot.deployment;
  rollout::Hints& hints = pass.snapshot.hints = pass.memory.hints.Get();
  pass.ForgetReplacedProgressing();
  const Backoff* backoff = pass.memory.backoff.get();
  const bool still_failing = backoff != nullptr && backoff->generation == deployment.generation;
  if (!still_failing) hints.failed_write.reset();
  pass.attempt.backing_off = still_failing && pass.clock.Steady() < backoff->retry_at;
}

}  // namespace

Reconciler::Reconciler(WritePolicy policy, const snapshot::Informers& informers,
                       kube::workqueue::WorkQueue& queue, Cluster& cluster, OtherController& other,
                       Listener listener, const kube::Clock& clock, const Extensions& extensions)
    : policy_(policy),
      clock_(clock),
      cluster_(cluster),
      other_(other),
      extensions_(extensions),
      listener_(std::move(listener)),
      caches_(informers),
      triggers_(informers, caches_, queue, policy.RunsRollouts() ? &other : nullptr,
                extensions.fence, clock),
      barriers_(clock),
      pod_events_(cluster, queue, clock) {
  if (extensions.network != nullptr)
    steering_.emplace(*extensions.network, extensions.routing, clock);
}

void Reconciler::Start() {
  if (extensions_.fence != nullptr) extensions_.fence->Start([this] { triggers_.FenceChanged(); });
  const auto wake = [this](const std::string& key) { triggers_.WakeUrgently(key); };
  if (extensions_.checks != nullptr)
    extensions_.checks->Start(wake, [this] { triggers_.WakeAll(); });
  if (steering_) steering_->Start(wake);
  if (extensions_.config_maps != nullptr) extensions_.config_maps->Start(wake);
  if (extensions_.tests != nullptr) extensions_.tests->Start(wake);
  if (extensions_.notifier != nullptr)
    extensions_.notifier->Start(wake, [this] { triggers_.WakeAll(); });
  triggers_.Start();
}

Report Reconciler::Reconcile(const std::string& key) {
  if (Triggers::StandsForOrphans(key)) {
    triggers_.WakeAdopters(key);
    return {};
  }
  const Barriers::Positions seen = Barriers::PositionsOf(caches_);
  const kube::cache::Ptr<apps::Deployment> deployment = caches_.deployments.Get(key);
  if (!deployment) {
    Forget(key);
    Report report;
    if (steering_) LeaveRouteOfDeleted(*steering_, key, report);
    return report;
  }
  Memory& memory = MemoryOf(key, deployment->id.uid);
  Report report = barriers_.CaughtUp(memory.uid, seen)
                      ? PassOrWaitForWatch(SnapshotOf(deployment), memory)
                      : WaitForCaches(memory);
  if (memory.stall) report.stall = memory.stall->ReasonName();
  if (memory.plan) report.plan = *memory.plan;
  if (memory.withheld && memory.withheld->overdue) {
    report.disagreement = memory.withheld->description;
  }
  return report;
}

Memory& Reconciler::MemoryOf(const std::string& key, const kube::api::Uid& uid) {
  const kube::MutexLock lock(mutex_);
  Memory& memory = memories_[key];
  if (memory.uid != uid) {
    barriers_.Forget(memory.uid);
    memory = {.uid = uid,
              .checking = memory.checking,
              .reads_config_maps = memory.reads_config_maps,
              .reads_tests = memory.reads_tests};
  }
  return memory;
}

void Reconciler::Forget(const std::string& key) {
  if (extensions_.checks != nullptr) extensions_.checks->Follow(key, std::nullopt);
  if (extensions_.config_maps != nullptr) extensions_.config_maps->Forget(key);
  if (extensions_.tests != nullptr) extensions_.tests->Forget(key);
  const kube::MutexLock lock(mutex_);
  if (const auto forgotten = memories_.extract(key)) barriers_.Forget(forgotten.mapped().uid);
}

rollout::Snapshot Reconciler::SnapshotOf(const kube::cache::Ptr<apps::Deployment>& deployment) {
  rollout::Snapshot snapshot = caches_.SnapshotOf(deployment);
  const bool is_releasing = rollout::StoredCanaryState(*deployment).has_value();
  snapshot.holds_traffic = steering_ && steering_->Holds(deployment->id.Key(), is_releasing);
  snapshot.route_drain_time = extensions_.routing.drain_time;
  LookUpChecks(extensions_.checks, snapshot);
  snapshot.group = triggers_.GroupOf(*deployment);
  return snapshot;
}

// The event of our write will wake the Deployment. The timer is only for a watch that has stalled.
Report Reconciler::WaitForCaches(Memory& memory) const {
  const kube::SteadyTime now = clock_.Steady();
  const bool overdue = memory.waiting_since && now - *memory.waiting_since >= kLongestCacheWait;
  if (overdue || !memory.waiting_since) memory.waiting_since = now;
  return {.outcome = Outcome::kWaiting,
          .wake_up = WakeUp{*memory.waiting_since + kLongestCacheWait - now, Lane::kBackground},
          .relist_due = overdue};
}

// Conflicts are common, since the ReplicaSet controller writes the same objects as we do. The newer
// object is already on its way through the watch, so waiting for it saves a read.
Report Reconciler::PassOrWaitForWatch(rollout::Snapshot snapshot, Memory& memory) {
  const UnsettledWrite* write = memory.unsettled.get();
  if (write != nullptr && write->cause == UnsettledWrite::Cause::kWatchedConflict) {
    const kube::Duration left = write->at + kConflictWait - clock_.Steady();
    if (snapshot.VersionOf(write->object).version != write->before.version) {
      memory.unsettled.reset();
    } else if (left > kube::Duration::zero()) {
      Report report{.outcome = Outcome::kWaiting};
      report.WakeAfter(left, LaneOf(*snapshot.deployment));
      return report;
    }
  }
  memory.waiting_since.reset();
  return RunPass(std::move(snapshot), memory);
}

Fencing Reconciler::FencingOf(const rollout::Snapshot& snapshot, Side side,
                              const HandOver& state) const {
  if (extensions_.fence == nullptr) return Fencing::kNone;
  if (side == Side::kUnfenced) return Fencing::kMissing;
  const apps::Deployment& deployment = *snapshot.deployment;
  const auto by_marks = [&] { return extensions_.fence->GoesByMarksIn(deployment.id.ns); };
  if (side == Side::kOurs) return by_marks() ? Fencing::kByLabel : Fencing::kOutdated;
  const bool kept =
      state.let_go_at != deployment.generation && HasMarkedReplicaSet(snapshot) && by_marks();
  return kept ? Fencing::kByMarks : Fencing::kNone;
}

WritePolicy Reconciler::PolicyIn(const std::string& ns, bool ours) {
  if (!ours) return WritePolicyOf(Mode::kObserve);
  return other_.ActiveIn(ns) ? kYielding : policy_;
}

Report Reconciler::RunPass(rollout::Snapshot snapshot, Memory& memory) {
  const kube::cache::Ptr<apps::Deployment> deployment = snapshot.deployment;
  const Side side =
      extensions_.fence != nullptr ? extensions_.fence->SideOf(deployment->id.ns) : Side::kOurs;
  if (side == Side::kChanging) {
    return {.outcome = Outcome::kWaiting, .wake_up = WakeUp{Fence::kSettlingTime, Lane::kUrgent}};
  }
  const Fencing fencing = FencingOf(snapshot, side, memory.hand_over);
  const bool ours = side == Side::kOurs || fencing == Fencing::kByMarks;
  if (ours) memory.hand_over = {.was_ours = true};
  Pass pass{.cluster = cluster_,
            .clock = clock_,
            .listener = listener_,
            .barriers = barriers_,
            .pod_events = pod_events_,
            .version_skew = version_skew_,
            .checks = extensions_.checks,
            .steering = steering_ ? &*steering_ : nullptr,
            .config_maps = extensions_.config_maps,
            .tests = extensions_.tests,
            .notifier = extensions_.notifier,
            .write_policy = PolicyIn(deployment->id.ns, ours),
            .fencing = fencing,
            .lane = LaneOf(*deployment),
            .snapshot = std::move(snapshot),
            .memory = memory};
  Recall(pass);
  AdoptDeployment(pass, deployment);
  LookUpTests(pass);
  LookUpAudience(pass);
  LeaveRouteToOthers(pass);
  Executor executor(pass);
  const bool may_go_on = ours || HandBack(pass, executor);
  if (may_go_on && TakeSteps(pass, executor)) WriteStatus(pass, executor);
  TellHistory(pass);
  if (steering_ && pass.snapshot.hints.route) steering_->ExpectRoutes();
  if (const std::string key = deployment->id.Key(); steering_ && steering_->Follows(key)) {
    steering_->EndPass(key, NeedsRouter(pass.View()));
  }

  memory.hints = KeptHints(std::move(pass.snapshot.hints));
  for (const rollout::Event& event : pass.events) listener_.on_event(deployment->id, event);
  Retry retry = NextRetry(pass.attempt, memory.backoff, deployment->generation, clock_.Steady());
  memory.backoff = std::move(retry.backoff);
  if (retry.after) pass.WakeAfter(*retry.after);
  TimeWithheldWrite(pass);

  if (!pass.report.error) {
    pass.report.outcome = OutcomeOf(pass.attempt);
    pass.report.error = std::move(pass.attempt.error);
  }
  return std::move(pass.report);
}

// If the other controller does not make the write in time, a daemon that yields takes over,
// and one in shadow mode reports it.
void Reconciler::TimeWithheldWrite(Pass& pass) {
  std::unique_ptr<WithheldWrite>& withheld = pass.memory.withheld;
  if (!pass.withheld_write) return withheld.reset();
  const kube::SteadyTime now = clock_.Steady();
  if (!withheld) withheld = std::make_unique<WithheldWrite>(WithheldWrite{.since = now});
  withheld->description = *pass.withheld_write;

  const kube::SteadyTime overdue_at =
      pass.write_policy.yields ? other_.TakeOverAt(pass.snapshot.deployment->id.ns, withheld->since)
                               : withheld->since + kLongestDisagreement;
  if (now < overdue_at) {
    pass.report.WakeAfter(overdue_at - now, Lane::kBackground);
  } else if (pass.write_policy.yields) {
    other_.TakeOver(now);
    triggers_.WakeAll();
  } else {
    withheld->overdue = true;
  }
}

}  // namespace deployment_controller::controller

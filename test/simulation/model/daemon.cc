#include "test/simulation/model/daemon.h"

#include <algorithm>

#include "rollout/records/conditions.h"

namespace deployment_controller::simulation {

using controller::Outcome;

namespace {

kube::Duration NextPassIn(const controller::Report& report) {
  const kube::Duration critical = report.critical_wake_up.value_or(kube::Duration::max());
  return report.wake_up ? std::min(report.wake_up->after, critical) : critical;
}

}  // namespace

Daemon::Daemon(World& world, ModelCluster& cluster, Referee& referee, Mode mode,
               controller::Listener listener)
    : world_(world),
      mode_(mode),
      cluster_(cluster),
      referee_(referee),
      deployments_(world, world.server.deployments),
      replica_sets_(world, world.server.replica_sets),
      pods_(world, world.server.pods),
      namespaces_(world, world.server.namespaces),
      network_(world, cluster, referee),
      checks_(world),
      config_maps_(world, cluster),
      tests_(world, cluster, referee.tests()),
      notifier_(world),
      queue_({}, world.clock),
      reconciler_(
          WritePolicyOf(mode),
          {deployments_.informer, replica_sets_.informer, pods_.informer, namespaces_.informer},
          queue_, cluster, other_, std::move(listener), world.clock,
          {.checks = &checks_,
           .network = mode == Mode::kManage ? &network_ : nullptr,
           .routing = {world.drain_time},
           .config_maps = &config_maps_,
           .tests = &tests_,
           .notifier = &notifier_}) {
  cluster_.crashed = false;
  cluster_.may_write_in = [this](const std::string& ns) { return !other_.ActiveIn(ns); };
  YieldingRules& rules = referee_.yielding();
  rules.ProcessStarted();
  referee_.ledger().ProcessStarted();
  deployments_.informer.AddEventHandler({
      .on_update = [&rules](
                       const apps::Deployment& before,
                       const apps::Deployment& after) { rules.HandlerSawUpdate(before, after); },
      .on_delete = [&rules](const apps::Deployment& last, bool) { rules.HandlerSawDeletion(last); },
  });
  deployments_.Relist();
  replica_sets_.Relist();
  pods_.Relist();
  namespaces_.Relist();
  FollowWatches();
  reconciler_.Start();
}

std::optional<controller::Report> Daemon::Work() {
  while (reconciler_.pod_events().ReadNext(/*wait=*/false)) continue;
  const std::optional<std::string> key = queue_.TryGet();
  if (!key) return std::nullopt;
  return Reconcile(*key);
}

controller::Report Daemon::Reconcile(const std::string& key) {
  const auto& replica_sets = replica_sets_.informer.lister();
  const auto deployment = deployments_.informer.lister().Get(key);
  if (deployment) {
    world_.journal.Note("controller", "takes up ", key, '@', deployment->id.version.text(),
                        ", with ReplicaSets as of @", replica_sets.position().version.text());
    PassView& view = referee_.view();
    view.Begin(*deployment, namespaces_.informer.lister().Get("", deployment->id.ns));
    view.ShowFindings(checks_.FindingsOf(key));
    for (const auto& each : replica_sets.List()) view.ShowCached(*each);
    for (const auto& each : pods_.informer.lister().List()) view.ShowCached(*each);
    referee_.ledger().Look();
  } else {
    referee_.view().BeginWithoutDeployment();
  }
  ++passes_;
  referee_.shop().PassBegins(deployments_.handled_version, replica_sets_.handled_version);
  const auto may_write = [&] { return deployment && !other_.ActiveIn(deployment->id.ns); };
  referee_.yielding().PassBegins(deployment.get());
  const bool began_writing = may_write();
  controller::Report report = reconciler_.Reconcile(key);
  SetTimers(queue_, key, report);
  queue_.Done(key);
  const Outcome outcome = report.outcome;
  if (outcome == Outcome::kError) failing_.insert(key);
  if (outcome == Outcome::kSuccess) failing_.erase(key);
  if (outcome == Outcome::kWaiting) world_.journal.Note("controller", "waits");
  if (!deployment) return report;
  const PassView& shown = referee_.view();
  referee_.yielding().PassEnded(deployment->id.ns, /*yielded=*/!began_writing,
                                !shown.network().services.empty() && shown.LacksASide());
  const bool succeeded =
      outcome == Outcome::kSuccess && mode_ == Mode::kManage && !cluster_.crashed;
  if (succeeded) referee_.yielding().PassSucceeded(*deployment);
  // A pass that has used up its turn goes on in the next.
  const bool thorough =
      succeeded && began_writing && may_write() && NextPassIn(report) > kube::Duration::zero();
  referee_.ledger().PassEnded(thorough);
  if (thorough) referee_.promises().ThoroughPassEnded(NextPassIn(report));
  if (thorough) referee_.traffic().ThoroughPassEnded();
  return report;
}

void Daemon::StumbleOneWatch() {
  if (world_.is_shop && world_.may_read_config_maps && config_maps_.watch.informer.HasSynced() &&
      world_.random.Percent(25))
    return config_maps_.watch.Stumble();
  if (tests_.watch.informer.HasSynced() && world_.random.Percent(25)) return tests_.watch.Stumble();
  if (world_.has_plans && world_.random.Percent(10)) return namespaces_.Stumble();
  if (world_.has_routes && world_.random.Percent(30)) {
    const int roll = world_.random.Below(3);
    return roll == 0   ? network_.routes.Stumble()
           : roll == 1 ? network_.services.Stumble()
                       : network_.slices.Stumble();
  }
  const int roll = world_.random.Below(4);
  if (roll == 0) return deployments_.Stumble();
  if (roll == 1) return pods_.Stumble();
  replica_sets_.Stumble();
}

void Daemon::FollowWatches() {
  if (!deployments_.stalled) deployments_.CatchUp();
  if (!replica_sets_.stalled) replica_sets_.CatchUp();
  if (!pods_.stalled) pods_.CatchUp();
  if (!namespaces_.stalled) namespaces_.CatchUp();
  network_.ForEachWatch([](auto& watch) {
    if (!watch.stalled) watch.CatchUp();
  });
  config_maps_.Follow();
  tests_.Follow();
  notifier_.Deliver();
  checks_.Measure();
}

void Daemon::StallOneWatch() {
  if (world_.is_shop && world_.random.Percent(25)) {
    config_maps_.watch.stalled = true;
    return;
  }
  if (world_.has_routes && world_.random.Percent(25)) {
    *world_.random.OneOf(
        {&network_.routes.stalled, &network_.services.stalled, &network_.slices.stalled}) = true;
    return;
  }
  *world_.random.OneOf({&deployments_.stalled, &replica_sets_.stalled, &replica_sets_.stalled,
                        &pods_.stalled, &pods_.stalled}) = true;
}

void Daemon::ResumeWatches(bool relist) {
  deployments_.Resume(relist);
  replica_sets_.Resume(relist);
  pods_.Resume(relist);
  namespaces_.Resume(relist);
  config_maps_.watch.Resume(relist && world_.may_read_config_maps);
  tests_.watch.Resume(relist);
  network_.ForEachWatch([&](auto& watch) { watch.Resume(relist); });
}

void Daemon::ProbeForLostWakeUps() {
  // What pods say about a stall may wait this long, so that a burst of events costs one pass.
  const bool status_may_lag = world_.clock.Steady() - pods_.handled_at < std::chrono::seconds(1);
  const auto writes = [&] {
    return cluster_.other_writes + (status_may_lag ? 0 : cluster_.status_writes);
  };
  for (const DeploymentRecord& each : world_.server.deployments.rows) {
    const std::string key = each.object.id.Key();
    // After rereads that never matched, any pass may be lucky and recognize the ReplicaSet.
    const bool never_matched =
        std::ranges::any_of(world_.server.ClaimedBy(each.object), [&](const auto* owned) {
          return owned->always_at_odds_in == each.object.generation &&
                 owned->StandsFor(each.meaning);
        });
    // The news that a stable pod fails also waits, although a plan takes note of it, and it calls a
    // restore off.
    const bool sizes_may_lag =
        status_may_lag && (!CanaryReasonOf(each.object).empty() ||
                           ProgressingReasonOf(each.object) == rollout::kTimedOut);
    if (failing_.contains(key) || never_matched || sizes_may_lag) continue;
    const int before = writes();
    world_.journal.Note("simulator", "probes ", key);
    const Outcome outcome = Reconcile(key).outcome;
    world_.journal.Require(writes() == before, "no wake-up is lost");
    world_.journal.Require(outcome != Outcome::kWaiting,
                           "no pass waits for a cache that is up to date");
  }
}

}  // namespace deployment_controller::simulation

#include "test/simulation/model/daemon.h"

namespace deployment_controller::simulation {

using controller::Outcome;

Daemon::Daemon(World& world, ModelCluster& cluster, Referee& referee, Mode mode,
               controller::Listener listener)
    : world_(world),
      cluster_(cluster),
      referee_(referee),
      deployments_(world, world.server.deployments),
      replica_sets_(world, world.server.replica_sets),
      pods_(world, world.server.pods),
      queue_({}, world.clock),
      reconciler_(WritePolicyOf(mode),
                  {deployments_.informer, replica_sets_.informer, pods_.informer}, queue_, cluster,
                  other_, std::move(listener), world.clock) {
  cluster_.crashed = false;
  deployments_.Relist();
  replica_sets_.Relist();
  pods_.Relist();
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
  referee_.BeginPass();
  if (deployment) {
    world_.journal.Note("controller", "takes up ", key, '@', deployment->id.version.text(),
                        ", with ReplicaSets as of @", replica_sets.position().version.text());
    referee_.Show(*deployment);
    for (const auto& each : replica_sets.List()) referee_.Show(*each);
  }
  controller::Report report = reconciler_.Reconcile(key);
  FinishKey(queue_, key, report);
  const Outcome outcome = report.outcome;
  if (outcome == Outcome::kError) failing_.insert(key);
  if (outcome == Outcome::kSuccess) failing_.erase(key);
  if (outcome == Outcome::kWaiting) world_.journal.Note("controller", "waits");
  return report;
}

void Daemon::StumbleOneWatch() {
  const int roll = world_.random.Below(4);
  if (roll == 0) return deployments_.Stumble();
  if (roll == 1) return pods_.Stumble();
  replica_sets_.Stumble();
}

void Daemon::FollowWatches() {
  if (!deployments_.stalled) deployments_.CatchUp();
  if (!replica_sets_.stalled) replica_sets_.CatchUp();
  if (!pods_.stalled) pods_.CatchUp();
}

void Daemon::ResumeWatches() {
  deployments_.stalled = replica_sets_.stalled = pods_.stalled = false;
}

void Daemon::ProbeForLostWakeUps() {
  // What pods say about a stall may wait this long, so that a burst of events costs one pass.
  const bool status_may_lag = world_.clock.Steady() - pods_.handled_at < std::chrono::seconds(1);
  const auto writes = [&] {
    return cluster_.other_writes + (status_may_lag ? 0 : cluster_.status_writes);
  };
  for (const DeploymentRecord& each : world_.server.deployments.rows) {
    const std::string key = each.object.id.Key();
    if (failing_.contains(key)) continue;
    const int before = writes();
    world_.journal.Note("simulator", "probes ", key);
    const Outcome outcome = Reconcile(key).outcome;
    world_.journal.Require(writes() == before, "no wake-up is lost");
    world_.journal.Require(outcome != Outcome::kWaiting,
                           "no pass waits for a cache that is up to date");
  }
}

}  // namespace deployment_controller::simulation

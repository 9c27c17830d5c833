#include "test/simulation/histories/stage.h"

#include <algorithm>

#include "test/simulation/model/gateway.h"
#include "test/simulation/model/kubelets.h"
#include "test/simulation/model/workloads.h"

namespace deployment_controller::simulation {
namespace {

// The longest rollout of one Deployment takes far fewer steps than this.
constexpr int kMostSteps = 500;

// A new process has to start, take the Lease and list.
constexpr std::chrono::seconds kRestartTime(1);

constexpr std::string_view kFallsSilent = "the controller falls silent";

}  // namespace

Stage::Stage(uint64_t seed, std::ostream* transcript) : world(seed, transcript) {}

kube::Duration Stage::Moment() {
  return std::chrono::milliseconds(world.has_routes ? world.random.OneOf({300, 1100, 2000}) : 300);
}

void Stage::StartDaemon() {
  const auto note_step = [this](const kube::api::Identity&, const rollout::Step& step) {
    if (!world.journal.recording()) return;
    world.journal.Note("controller", "will ", Describe(step.action), ", because ", step.reason);
  };
  const auto note_event = [this](const kube::api::Identity& about, const rollout::Event& event) {
    if (event.reason == "StableDown") world.warned_of_stable.insert(about.uid.ToString());
    world.journal.Note("controller", "sends ", event.reason, ": ", event.message);
  };
  daemon.emplace(world, cluster, referee, Mode::kManage,
                 controller::Listener{note_step, note_event});
}

void Stage::Restart() {
  world.journal.Note("controller", "crashes");
  daemon.reset();
  world.clock.Advance(kRestartTime);
  clock_catches_up_at = world.clock.Steady() + world.clock.Behind();
  StartDaemon();
}

void Stage::JumpClock() {
  const std::chrono::seconds by(world.random.OneOf({-700, -5, 2, 5, 700}));
  world.journal.Note("admin", "moves the wall clock by ", by.count(), " s");
  world.clock.Jump(by);
  referee.ledger().ClockJumped(by);
}

void Stage::Work() {
  daemon->Work();
  if (cluster.crashed) Restart();
}

void Stage::RunFor(kube::Duration duration, const std::function<void()>& on_change) {
  // The collector goes only once. A stalled watch may hide a Deployment's deletion, and the
  // controller then creates its ReplicaSet again as often as the collector deletes it.
  while (CollectGarbage(world)) continue;
  const kube::SteadyTime end = world.clock.Steady() + duration;
  for (auto left =
           kMostSteps * std::max(std::ssize(namespaces), std::ssize(world.server.deployments.rows));
       left > 0 && !Broken(); --left) {
    daemon->FollowWatches();
    if (daemon->Work()) continue;
    if (SyncReplicaSets(world)) {
      on_change();
      continue;
    }
    if (RunNetwork(world)) continue;
    if (world.clock.Steady() == end) return;
    const std::optional<kube::SteadyTime> due = Earlier(daemon->NextDue(), NextNetworkMove(world));
    world.clock.Advance(std::min(due.value_or(end), end) - world.clock.Steady());
  }
  world.journal.Require(false, kFallsSilent);
}

void Stage::RunUntilSilent(bool probing, kube::Duration longest_wait) {
  for (auto left =
           kMostSteps * std::max(std::ssize(namespaces), std::ssize(world.server.deployments.rows));
       left > 0 && !Broken(); --left) {
    daemon->FollowWatches();
    if (daemon->Work()) continue;
    if (probing) {
      const uint64_t version = world.server.version();
      daemon->ProbeForLostWakeUps();
      if (world.server.version() != version) continue;
    }
    if (CollectGarbage(world) || SyncReplicaSets(world) || RunKubelets(world, 100) ||
        RunNetwork(world))
      continue;
    const std::optional<kube::SteadyTime> due = Earlier(daemon->NextDue(), NextNetworkMove(world));
    if (!due || *due - world.clock.Steady() > longest_wait) return;
    world.clock.Advance(*due - world.clock.Steady());
  }
  world.journal.Require(false, kFallsSilent);
}

void Stage::CheckSilenceAfter(kube::Duration time) {
  const auto changes = [&] { return world.server.version() - cluster.lucky_writes; };
  const uint64_t before = changes();
  world.clock.Advance(time);
  // A new process has an upgrade's defaults to put on record. Where the old process still yields,
  // the new one has our conditions to bring up to date.
  const bool has_records_to_keep = world.server.upgraded() || world.server.mixed() ||
                                   !std::ranges::all_of(namespaces, cluster.may_write_in);
  // It also has no findings at first, and a step that waits for them says so.
  const bool awaits_evidence = std::ranges::any_of(
      world.server.deployments.rows,
      [](const auto& each) { return CanaryReasonOf(each.object) == "AwaitingEvidence"; });
  if (world.random.Percent(20) && !has_records_to_keep && !awaits_evidence) {
    Restart();
    RunUntilSilent(/*probing=*/false, /*longest_wait=*/time / 6);
  } else {
    daemon->ProbeForLostWakeUps();
  }
  world.journal.Require(changes() == before, "a settled cluster is left alone");
}

}  // namespace deployment_controller::simulation

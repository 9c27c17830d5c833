#include "test/simulation/histories/stage.h"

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

void Stage::StartDaemon() {
  const auto note_step = [this](const kube::api::Identity&, const rollout::Step& step) {
    if (!world.journal.recording()) return;
    world.journal.Note("controller", "will ", Describe(step.action), ", because ", step.reason);
  };
  const auto note_event = [this](const kube::api::Identity&, const rollout::Event& event) {
    world.journal.Note("controller", "sends ", event.reason, ": ", event.message);
  };
  daemon.emplace(world, cluster, referee, Mode::kManage,
                 controller::Listener{note_step, note_event});
}

void Stage::Restart() {
  world.journal.Note("controller", "crashes");
  daemon.reset();
  world.clock.Advance(kRestartTime);
  StartDaemon();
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
  for (auto left = kMostSteps * std::ssize(namespaces); left > 0 && !Broken(); --left) {
    daemon->FollowWatches();
    if (daemon->Work()) continue;
    if (SyncReplicaSets(world)) {
      on_change();
      continue;
    }
    if (world.clock.Steady() == end) return;
    world.clock.Advance(std::min(daemon->NextDue().value_or(end), end) - world.clock.Steady());
  }
  world.journal.Require(false, kFallsSilent);
}

void Stage::RunUntilSilent(bool probing) {
  for (auto left = kMostSteps * std::ssize(namespaces); left > 0 && !Broken(); --left) {
    daemon->FollowWatches();
    if (daemon->Work()) continue;
    if (probing) {
      const uint64_t version = world.server.version();
      daemon->ProbeForLostWakeUps();
      if (world.server.version() != version) continue;
    }
    if (CollectGarbage(world) || SyncReplicaSets(world) || RunKubelets(world, 100)) continue;
    const std::optional<kube::SteadyTime> due = daemon->NextDue();
    if (!due) return;
    world.clock.Advance(*due - world.clock.Steady());
  }
  world.journal.Require(false, kFallsSilent);
}

}  // namespace deployment_controller::simulation

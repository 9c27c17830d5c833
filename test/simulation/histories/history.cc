#include "test/simulation/histories/history.h"

#include <optional>
#include <string>
#include <vector>

#include "test/simulation/histories/settled.h"
#include "test/simulation/model/daemon.h"
#include "test/simulation/model/user.h"
#include "test/simulation/model/workloads.h"

namespace deployment_controller::simulation {
namespace {

using std::chrono::milliseconds;

// Many times what the longest rollout takes.
constexpr int kMostCalmSteps = 500;

// A new process has to start, take the Lease and list.
constexpr std::chrono::seconds kRestartTime(1);

class History {
 public:
  History(uint64_t seed, std::ostream* transcript)
      : world_(seed, transcript),
        referee_(world_),
        cluster_(world_, referee_, [this] { MoveOthers(); }) {}

  std::string_view Play() {
    SetUp();
    for (int steps = 8 + random_.Below(32); steps > 0 && !Broken(); --steps) TakeTroubledStep();

    world_.journal.Note("simulator", "the faults stop");
    cluster_.faults = {};
    daemon_->ResumeWatches();
    // A probe also sets timers, and so might hide that one is missing.
    RunUntilSilent(/*probing=*/random_.Percent(50));
    CheckSettled(world_);
    CheckStaysSilent();
    return world_.journal.broken_rule();
  }

 private:
  bool Broken() const { return !world_.journal.broken_rule().empty(); }

  // Each history has only some kinds of trouble, so that it gets far enough to suffer from them.
  void SetUp() {
    const auto sometimes = [&](int chance) { return random_.Percent(35) ? chance : 0; };
    cluster_.faults = {.refusal = sometimes(15),
                       .lost_reply = sometimes(15),
                       .resend = sometimes(15),
                       .crash = sometimes(5),
                       .delay = random_.OneOf({0, 20, 50})};
    upgrade_due_ = random_.Percent(15);
    edits_left_ = 1 + random_.Below(5);
    if (random_.Percent(5)) namespaces_.emplace_back("other");

    const bool inherited = random_.Percent(85);
    for (const std::string& ns : namespaces_) {
      if (inherited) {
        InheritDeployment(world_, ns);
      } else {
        CreateDeployment(world_, ns);
      }
    }
    if (random_.Percent(20)) {
      world_.journal.Note("admin", "installs a webhook that adds a sidecar to new ReplicaSets");
      world_.server.InstallWebhook();
    }
    StartDaemon();
    if (inherited && random_.Percent(70)) {
      EditTemplate(world_, world_.server.deployments.rows.front());
    }
  }

  void StartDaemon() {
    const auto note_step = [this](const kube::api::Identity&, const rollout::Step& step) {
      if (!world_.journal.recording()) return;
      world_.journal.Note("controller", "will ", Describe(step.action), ", because ", step.reason);
    };
    const auto note_event = [this](const kube::api::Identity&, const rollout::Event& event) {
      world_.journal.Note("controller", "sends ", event.reason, ": ", event.message);
    };
    daemon_.emplace(world_, cluster_, referee_, Mode::kManage,
                    controller::Listener{note_step, note_event});
  }

  void Restart() {
    world_.journal.Note("controller", "crashes");
    daemon_.reset();
    world_.clock.Advance(kRestartTime);
    StartDaemon();
  }

  void Work() {
    daemon_->Work();
    if (cluster_.crashed) Restart();
  }

  void TakeTroubledStep() {
    const int roll = random_.Below(100);
    if (roll < 25) {
      daemon_->FollowWatches();
      Work();
    } else if (roll < 35) {
      Work();
    } else if (roll < 45) {
      SyncReplicaSets(world_);
      RunKubelets(world_, 100);
      SyncReplicaSets(world_);
      daemon_->FollowWatches();
      Work();
    } else if (roll < 47 && cluster_.faults.crash > 0) {
      Restart();
    } else if (roll < 53 && std::exchange(upgrade_due_, false)) {
      world_.journal.Note("admin", "upgrades the apiserver");
      world_.server.Upgrade();
    } else {
      MoveOthers();
    }
  }

  // One step of anything but the worker. It may come in the middle of a pass.
  void MoveOthers() {
    const int roll = random_.Below(100);
    if (roll < 18 && edits_left_ > 0) {
      --edits_left_;
      EditAnything(world_, *random_.Among(namespaces_));
    } else if (roll < 42) {
      daemon_->StumbleOneWatch();
    } else if (roll < 46) {
      daemon_->FollowWatches();
    } else if (roll < 64) {
      StepReplicaSetController(world_);
    } else if (roll < 70) {
      SyncReplicaSets(world_);
    } else if (roll < 77) {
      RunKubelets(world_, 60);
    } else if (roll < 82) {
      HarmPod(world_);
    } else if (roll < 86) {
      CollectGarbage(world_);
    } else {
      world_.clock.Advance(milliseconds(random_.OneOf({10, 200, 600, 1100, 3100, 3100})));
    }
  }

  // The controller always goes first, and time passes only when nobody has anything to do.
  void RunUntilSilent(bool probing) {
    for (int steps = 0; steps < kMostCalmSteps && !Broken(); ++steps) {
      daemon_->FollowWatches();
      if (daemon_->Work()) continue;
      if (probing) {
        const uint64_t version = world_.server.version();
        daemon_->ProbeForLostWakeUps();
        if (world_.server.version() != version) continue;
      }
      if (CollectGarbage(world_) || SyncReplicaSets(world_) || RunKubelets(world_, 100)) continue;
      const std::optional<kube::SteadyTime> due = daemon_->NextDue();
      if (!due) return;
      world_.clock.Advance(*due - world_.clock.Steady());
    }
    world_.journal.Require(false, "the controller falls silent");
  }

  void CheckStaysSilent() {
    const uint64_t version = world_.server.version();
    world_.clock.Advance(std::chrono::hours(1));
    // After an upgrade, a new process has the defaults to put on record.
    if (random_.Percent(20) && !world_.server.upgraded()) {
      Restart();
      RunUntilSilent(/*probing=*/false);
    } else {
      daemon_->ProbeForLostWakeUps();
    }
    world_.journal.Require(world_.server.version() == version, "a settled cluster is left alone");
  }

  World world_;
  Random& random_ = world_.random;
  Referee referee_;
  ModelCluster cluster_;
  std::optional<Daemon> daemon_;
  std::vector<std::string> namespaces_ = {"shop"};
  int edits_left_ = 0;
  bool upgrade_due_ = false;
};

}  // namespace

std::string_view PlayHistory(uint64_t seed, std::ostream* transcript) {
  return History(seed, transcript).Play();
}

}  // namespace deployment_controller::simulation

#include "test/simulation/histories/history.h"

#include <algorithm>

#include "rollout/records/conditions.h"
#include "test/simulation/histories/canaries.h"
#include "test/simulation/histories/flapping.h"
#include "test/simulation/histories/settled.h"
#include "test/simulation/histories/shop.h"
#include "test/simulation/histories/stage.h"
#include "test/simulation/histories/turmoil.h"
#include "test/simulation/model/colleagues.h"
#include "test/simulation/model/kubelets.h"
#include "test/simulation/model/release_manager.h"
#include "test/simulation/model/rival.h"
#include "test/simulation/model/user.h"

namespace deployment_controller::simulation {
namespace {

class History {
 public:
  History(uint64_t seed, std::ostream* transcript) : stage_(seed, transcript) {
    world_.has_plans = seed % 2 == 1;
    world_.has_routes = seed % 4 == 3;
    world_.has_testers = seed % 12 == 11;
    world_.has_checks = world_.has_plans && seed % 8 > 4;
  }

  std::string_view Play() {
    const int rival_namespaces = random_.Percent(12) ? 1 + random_.Below(2) : 0;
    SetUp(rival_namespaces);
    if (random_.Percent(25)) ReleaseCalmly();
    if (random_.Percent(15)) BeginUpgrade();
    const bool released = world_.has_plans && random_.Percent(70);
    if (released)
      world_.has_routes&& random_.Percent(40) ? PlayRoutedRelease(stage_) : PlayRelease(stage_);
    if (random_.Percent(released ? 15 : 60)) EditFirstTemplate();
    PlayTurmoil(stage_, rival_namespaces);

    if (random_.Percent(25)) {
      StallOneWatchForLong();
    } else if (rival_namespaces == 0 && random_.Percent(15)) {
      PlayFlapping(stage_);
    }
    ComeToRest();
    if (world_.has_plans && random_.Percent(60)) OpenEveryGate(stage_);
    if (rival_namespaces > 0) {
      ForgeEvidenceWhileIdle();
    } else if (world_.has_plans) {
      ReplaceInMidPlan();
    }
    stage_.CheckSilenceAfter(std::chrono::hours(1));
    return world_.journal.broken_rule();
  }

 private:
  void SetUp(int rival_namespaces) {
    // One namespace always stays free of the rival.
    if (rival_namespaces > 0 || random_.Percent(5)) stage_.namespaces.emplace_back("blog");
    if (rival_namespaces > 1) stage_.namespaces.emplace_back("wiki");

    const bool inherited = random_.Percent(85);
    for (const std::string& ns : stage_.namespaces) {
      if (world_.has_plans && random_.Percent(50)) SetDefaultPlan(world_, ns, ChoosePlan(world_));
      if (world_.has_routes && random_.Percent(95)) CreateRoutes(world_, ns);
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
    stage_.StartDaemon();
  }

  DeploymentRecord* FirstDeployment() { return LiveDeployment(world_, stage_.namespaces.front()); }

  void EditFirstTemplate() {
    if (DeploymentRecord* deployment = FirstDeployment()) EditTemplate(world_, *deployment);
  }

  // The controller answers, and then the pods move up to `most` stages on, with the controller
  // answering each.
  void LetPodsMove(int most) {
    stage_.RunFor(stage_.Moment());
    for (int left = random_.Below(most + 1); left > 0 && RunKubelets(world_, 100); --left) {
      stage_.RunFor(stage_.Moment());
    }
  }

  // A few releases without faults give the Deployment a past, with good and bad revisions.
  void ReleaseCalmly() {
    for (int left = 1 + random_.Below(3); left > 0; --left) {
      EditFirstTemplate();
      if (world_.has_plans && random_.Percent(70)) {
        LetPodsMove(/*most=*/0);
        GiveCommand(world_, *FirstDeployment(), "promote-full");
      }
      LetPodsMove(/*most=*/8);
    }
  }

  void BeginUpgrade() {
    const bool strictly = random_.Percent(40);
    world_.journal.Note("admin", "adds a newer apiserver, which answers ",
                        strictly ? "every other request" : "at random");
    world_.server.BeginUpgrade(strictly ? Turns::kStrictly : Turns::kAtRandom);
  }

  // Whole rollouts go by while one cache stands still.
  void StallOneWatchForLong() {
    LetPodsMove(/*most=*/3);
    world_.journal.Note("simulator", "one watch stalls");
    stage_.daemon->StallOneWatch();
    for (int left = 1 + random_.Below(3); left > 0; --left) {
      const int roll = random_.Below(100);
      if (world_.has_plans && FirstDeployment() != nullptr && random_.Percent(40)) {
        ManageRelease(world_, *FirstDeployment());
      } else if (roll < 50) {
        EditFirstTemplate();
      } else if (roll < 80) {
        MeddleWithReplicaSets(world_, stage_.namespaces.front());
      } else {
        EditAnything(world_, stage_.namespaces.front());
      }
      LetPodsMove(/*most=*/3);
    }
    world_.journal.Note("simulator", "the stall ends");
    stage_.daemon->ResumeWatches(/*relist=*/random_.Percent(60));
  }

  void ComeToRest() {
    world_.journal.Note("simulator", "the calm begins");
    world_.pods_flap = false;
    if (world_.server.mixed() && random_.Percent(50)) {
      world_.journal.Note("admin", "removes the older apiserver");
      world_.server.Upgrade();
    }
    if (world_.metrics == Metrics::kOutage) world_.metrics = Metrics::kHealthy;
    for (const std::string& ns : stage_.namespaces) {
      if (world_.has_routes) CreateRoutes(world_, ns);
    }
    // No event tells of a jump of the clock, so the stored times stay wrong until the next pass.
    if (world_.clock.has_jumped()) stage_.daemon->Resync();
    if (world_.has_plans && random_.Percent(30)) CheckHoldIsQuiet(stage_);
    // A probe also sets timers, and so might hide that one is missing.
    stage_.RunUntilSilent(/*probing=*/random_.Percent(50));
    CheckSettled(world_, stage_.cluster.may_write_in);
  }

  // If the cache of ReplicaSets stands still, the controller finds the canary by its name, and
  // sees nothing of stable.
  void ReplaceInMidPlan() {
    DeploymentRecord* deployment = FirstDeployment();
    if (deployment == nullptr || CanaryReasonOf(deployment->object).empty() || random_.Percent(70))
      return;
    world_.journal.Note("simulator", "one watch stalls");
    stage_.daemon->StallOneWatch();
    ReplaceDeployment(world_, *deployment);
    stage_.RunFor(stage_.Moment());
    world_.journal.Note("simulator", "the stall ends");
    stage_.daemon->ResumeWatches(/*relist=*/random_.Percent(60));
    ComeToRest();
  }

  // Old evidence must still stop the daemon, because only work that is left undone shows that the
  // rival has gone.
  void ForgeEvidenceWhileIdle() {
    // The built-in controller would end a restore or a plan, and delete the good revisions that we
    // keep beyond the limit. All of that therefore counts as work that is due.
    const auto idle = [&](const DeploymentRecord& each) {
      // During a pause, the present template may have no ReplicaSet.
      const std::vector<ReplicaSetRecord*> all = world_.server.ClaimedBy(each.object);
      const auto is_present = [&](const auto* owned) { return owned->StandsFor(each.meaning); };
      const auto old = std::ssize(all) - (std::ranges::any_of(all, is_present) ? 1 : 0);
      return ShowsComplete(each.object) && ProgressingReasonOf(each.object) != rollout::kTimedOut &&
             CanaryReasonOf(each.object).empty() && old <= each.object.history_limit.value_or(old);
    };
    DeploymentRecord* deployment = FirstDeployment();
    if (deployment == nullptr || world_.server.has_been_mixed() ||
        !std::ranges::all_of(world_.server.deployments.rows, idle)) {
      return;
    }
    stage_.Restart();
    stage_.RunUntilSilent(/*probing=*/false);
    world_.server.CommitSpec(*deployment, {"user", "edits nothing that matters"});
    AnswerAsRival(world_, *deployment);
    stage_.RunFor(std::chrono::minutes(1));

    stage_.referee.yielding().WorkBecomesDue();
    Autoscale(world_, *deployment, /*fewest=*/1);
    ComeToRest();
  }

  Stage stage_;
  World& world_ = stage_.world;
  Random& random_ = world_.random;
};

}  // namespace

std::string_view PlayHistory(uint64_t seed, std::ostream* transcript) {
  const std::string_view broken = History(seed, transcript).Play();
  return broken.empty() && seed % 4 == 0 ? PlayShop(seed, transcript) : broken;
}

}  // namespace deployment_controller::simulation

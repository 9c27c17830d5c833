#include "test/simulation/histories/canaries.h"

#include <algorithm>

#include "test/simulation/histories/settled.h"
#include "test/simulation/model/colleagues.h"
#include "test/simulation/model/kubelets.h"
#include "test/simulation/model/release_manager.h"
#include "test/simulation/model/user.h"

namespace deployment_controller::simulation {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

void TakeReleaseStep(Stage& stage, DeploymentRecord& deployment) {
  World& world = stage.world;
  const int roll = world.random.Below(100);
  if (roll < 36) {
    RunKubelets(world, 100);
  } else if (roll < 46) {
    stage.RunFor(milliseconds(world.random.OneOf({1100, 3100})));
  } else if (roll < 69) {
    ManageRelease(world, deployment);
  } else if (roll < 72) {
    const std::string ns = deployment.object.id.ns;
    stage.RunFor(stage.Moment());
    if (const DeploymentRecord* live = LiveDeployment(world, ns)) DamageRecord(world, live->object);
    stage.RunFor(stage.Moment());
  } else if (roll < 80) {
    Autoscale(world, deployment, /*fewest=*/world.random.Below(2));
  } else if (roll < 88) {
    EditAnything(world, deployment.object.id.ns);
  } else if (roll < 94) {
    HarmPod(world);
  } else if (roll < 97) {
    stage.JumpClock();
  } else {
    stage.Restart();
  }
}

// Keeps one step of two. The plan is then back at a number at which a command may have been given.
void DropStep(World& world, DeploymentRecord& deployment) {
  apps::StringMap& annotations = deployment.object.annotations;
  const std::string plan(annotations.Find(rollout::kCanaryPlan).value_or(""));
  const size_t comma = plan.find(", ");
  if (comma == std::string::npos) return;
  annotations.Set(rollout::kCanaryPlan,
                  world.random.Percent(50) ? plan.substr(0, comma) : plan.substr(comma + 2));
  world.server.CommitSpec(deployment, {"user", "edits the plan"});
}

}  // namespace

void PlayRelease(Stage& stage) {
  World& world = stage.world;
  const std::string& ns = stage.namespaces.front();
  DeploymentRecord* deployment = LiveDeployment(world, ns);
  if (deployment == nullptr) return;
  world.journal.Note("simulator", "a release begins");
  EditTemplate(world, *deployment);
  stage.RunFor(stage.Moment());
  for (int left = world.random.Below(16); left > 0 && !stage.Broken(); --left) {
    deployment = LiveDeployment(world, ns);
    if (deployment == nullptr) return;
    TakeReleaseStep(stage, *deployment);
    if (world.random.Percent(85)) stage.RunFor(stage.Moment());
  }
}

void PlayRoutedRelease(Stage& stage) {
  World& world = stage.world;
  Random& random = world.random;
  const std::string& ns = stage.namespaces.front();
  DeploymentRecord* deployment = LiveDeployment(world, ns);
  if (deployment == nullptr) return;
  world.journal.Note("simulator", "a routed release begins");
  apps::Deployment& spec = deployment->object;
  const bool previews = random.Percent(45);
  spec.annotations.Set(
      rollout::kCanaryPlan,
      previews ? random.OneOf({"preview manual, 100% manual", "preview manual, 25% manual"})
               : random.OneOf({"1 manual, 55% manual", "55% manual, 100% manual", "100% manual"}));
  spec.annotations.Set(rollout::kRoute,
                       random.OneOf({previews ? "service/front" : "httproute/shop",
                                     "httproute/shop", "httproute/shop, httproute/inner"}));
  ChooseTesters(world, spec);
  spec.recreate = false;
  spec.max_surge = previews ? apps::CountOrPercent{100, true} : apps::CountOrPercent{1};
  spec.deadline = seconds(600);
  world.server.CommitSpec(*deployment, {"user", "edits the plan"});
  EditTemplate(world, *deployment);
  world.pods_flap = false;
  stage.RunUntilSilent(/*probing=*/false, /*longest_wait=*/seconds(2));

  for (int left = 1 + random.Below(8); left > 0 && !stage.Broken(); --left) {
    const int roll = random.Below(100);
    if (roll < 8 && world.has_testers) {
      ChooseTesters(world, deployment->object);
      world.server.CommitSpec(*deployment, {"user", "edits the testers"});
    } else if (roll < 45) {
      MeddleWithRoutes(world, ns);
    } else if (roll < 50) {
      DropStep(world, *deployment);
      stage.RunFor(seconds(1));
      if (const DeploymentRecord* edited = LiveDeployment(world, ns))
        ReplayLastCommand(world, *edited);
    } else if (roll < 75) {
      GiveCommand(world, *deployment,
                  random.OneOf({"promote", "promote", "abort", "abort", "retry"}));
    } else if (roll < 83) {
      stage.Restart();
    } else if (roll < 92) {
      HarmPod(world);
    } else {
      Autoscale(world, *deployment, /*fewest=*/random.Below(2));
    }
    if (random.Percent(80)) stage.RunFor(stage.Moment());
    if (random.Percent(40)) stage.RunUntilSilent(/*probing=*/false, /*longest_wait=*/seconds(2));
  }
  world.pods_flap = true;
}

void CheckHoldIsQuiet(Stage& stage) {
  World& world = stage.world;
  // All timers that are left after this are further away than the quiet time lasts.
  stage.RunUntilSilent(/*probing=*/false, /*longest_wait=*/seconds(40));
  const DeploymentRecord* deployment = LiveDeployment(world, stage.namespaces.front());
  const auto is_healthy = [](const PodRecord& pod) { return pod.available || !pod.Running(); };
  if (deployment == nullptr || CanaryReasonOf(deployment->object) != "Baking" ||
      !std::ranges::all_of(world.server.pods.rows, is_healthy)) {
    return;
  }
  stage.CheckSilenceAfter(seconds(30));
}

void OpenEveryGate(Stage& stage) {
  World& world = stage.world;
  const DeploymentRecord* deployment = LiveDeployment(world, stage.namespaces.front());
  if (deployment == nullptr) return;
  const apps::Deployment& object = deployment->object;
  const std::optional<Plan> plan = world.server.PlanFor(object);
  if (CanaryReasonOf(object).empty() || deployment->meaning.fails() || object.paused ||
      object.replicas == 0 || !plan || !plan->CanBeFollowed() ||
      !stage.cluster.may_write_in(object.id.ns)) {
    return;
  }
  world.metrics = Metrics::kHealthy;
  stage.RunUntilSilent(/*probing=*/false);
  const auto give = [&](std::string_view verb) {
    GiveCommand(world, *deployment, verb);
    stage.RunUntilSilent(/*probing=*/world.random.Percent(50));
    CheckSettled(world, stage.cluster.may_write_in);
  };
  if (CanaryReasonOf(object) == "Aborted") give("retry");
  for (const PlanStep& step : plan->steps) {
    if (!step.hold && CanaryReasonOf(object) == "AwaitingPromotion") give("promote");
  }
  // The Warning StableDown offers this command.
  if (StableMayBeDown(world, object)) give("promote-full");
  world.journal.Require(ShowsComplete(object) && CanaryReasonOf(object).empty(),
                        "a healthy plan with its gates opened completes", *deployment);
}

}  // namespace deployment_controller::simulation

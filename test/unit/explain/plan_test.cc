#include <gmock/gmock.h>

#include "apps/fence.h"
#include "explain/explain.h"
#include "explain/layout.h"
#include "explain/render.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "test/support/fixtures/objects.h"
#include "test/support/fixtures/protobuf.h"
#include "test/support/fixtures/router.h"

namespace deployment_controller::explain {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kThreeSteps = "1 2m, 25% 10m, 50% manual";

// Revision 2 has held the second of three steps for 168 s, with 2 of 8 pods.
class ExplainPlan : public testing::Test {
 protected:
  ExplainPlan() {
    scene.deployment.observed_by = "deployment-controller";
    scene.hints.good.last = scene.Add("v1", 6, 6).id.uid;
    scene.replica_sets[0].annotations.Set(
        rollout::kCanaryState,
        "v1/v1 attempt=1 before-plan=1 revision=1 stage=done standing=good step=1");
    scene.Add("v2", 2, 2);
    scene.StoreProgressing(rollout::kReplicaSetUpdated, "v2");
    scene.deployment.status.conditions.push_back(
        {std::string(rollout::kCanary), "True", "Baking", "It is at step 2 of 3 until noon."});
  }

  // Without `ns`, the user may not read the Namespace.
  Explanation Explained(const apps::Namespace* ns) {
    record.inherited = !scene.deployment.annotations.Find(rollout::kCanaryPlan);
    if (has_record) {
      scene.replica_sets[1].annotations.Set(rollout::kCanaryState,
                                            rollout::OwnAnnotationValue("v2", record.ToString()));
    }
    scene.facts.stored_templates = {{"v1", fixtures::PodTemplate("app:1")},
                                    {"v2", fixtures::PodTemplate("app:2")}};
    rollout::Snapshot snapshot = scene.Snapshot();
    if (ns != nullptr) snapshot.ns = std::make_shared<const apps::Namespace>(*ns);
    return Explain(std::move(snapshot), {}, fixtures::kNow);
  }

  fixtures::Scene scene{"v2", 8, 2, 0};
  apps::Namespace team;
  bool has_record = true;
  rollout::CanaryRecord record{.place = {.revision = 2, .step = 2},
                               .stage = rollout::Stage::kHolding,
                               .before_plan = 1,
                               .stable = "v1",
                               .steps = 3,
                               .size = "25%",
                               .hold = "10m",
                               .held = {.since = fixtures::kNow - 168s},
                               .replicas = 8};
};

TEST_F(ExplainPlan, ShowsBothSidesOfEachCheckAndWhatItLacks) {
  team.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  team.annotations.Set(rollout::kChecks, "errors < 1%, latency < 2x, load < 9");
  scene.replica_sets[1].annotations.Set(
      rollout::kCanaryChecks,
      "v2/v1 attempt=1 measured=1700000000250 revision=2 step=2 window=150000\n"
      "v1 canary=0 canary-total=200 check=errors<1% kind=ratio stable=3 stable-total=600 "
      "standing=undecided\n"
      "v1 canary=0.5 check=latency<2x kind=value stable=0.1 standing=undecided strikes=1\n"
      "v1 canary-lack=empty check=load<9 kind=value stable=2 standing=no_data");
  EXPECT_THAT(RenderText(Explained(&team), {}), HasSubstr(R"(
CHECK         CANARY         STABLE           STANDING
errors < 1%   0% (0 of 200)  0.5% (3 of 600)  needs about 740 more requests
latency < 2x  0.5            0.1              beyond the limit, and fails if 2 more in a row are
load < 9      no data        2                no data for the canary: the query found no series
Measured over 2m30s of step 2, at 2023-11-14T22:13:20Z
)"));
  EXPECT_THAT(RenderJsonLine(Explained(&team)),
              HasSubstr(R"("name":"errors","requestsNeeded":740,)"
                        R"("stable":{"bad":3.0,"error":null,"result":0.005,)"
                        R"json("text":"0.5% (3 of 600)","total":600.0},)json"));
  EXPECT_THAT(RenderJsonLine(Explained(&team)),
              testing::AllOf(HasSubstr(R"("bound":0.01,)"), HasSubstr(R"("bound":0.2,)")));

  // A watch drops what it must, so that the commands stay on the screen.
  for (const size_t rows : {23, 12, 8}) {
    const std::string screen =
        RenderText(Explained(&team), {.columns = 80, .rows = rows, .brief = true});
    EXPECT_LE(Height(screen, 80), rows) << screen;
    EXPECT_THAT(screen, testing::AllOf(HasSubstr(" abort web "), HasSubstr(" promote web ")));
    EXPECT_EQ(screen.find("load < 9") != std::string::npos, rows == 23) << screen;
  }

  // What an earlier step or attempt has measured says nothing about this one.
  record.place.step = 3;
  EXPECT_THAT(RenderJsonLine(Explained(&team)), HasSubstr(R"("checks":null)"));
  record.place = {.revision = 2, .attempt = 2, .step = 2};
  EXPECT_THAT(RenderJsonLine(Explained(&team)), HasSubstr(R"("checks":null)"));
}

TEST_F(ExplainPlan, ListsTheStepsAndWhereEachSettingComesFrom) {
  team.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  team.annotations.Set(rollout::kOnFailure, "undo");
  scene.deployment.annotations.Set(rollout::kOnFailure, "none");
  scene.replica_sets[1].annotations.Set(rollout::kOnFailure, "none");
  EXPECT_EQ(RenderText(Explained(&team), {.columns = 80}),
            R"(default/web progressing: step 2 of 3, baking

  STEP  SIZE  PODS  HOLD    STATE
  1     1     1     2m      passed
> 2     25%   2     10m     baking, 7m12s left; 2 of 2 available
  3     50%   4     manual

Waiting for   the end of the step's hold
Progress      ReplicaSetUpdated
Replicas      8 wanted, 2 updated, 8 available
Surge         8 requested, at most 10 (maxSurge 2)
Availability  8 available, at least 8 (maxUnavailable 0)
Settings      canary: 1 2m, 25% 10m, 50% manual (from the Namespace)
              on-failure: none (from the Deployment, in place of the Namespace's
              undo)
Managed by    deployment-controller: it answered the latest edit

REVISION       REPLICASET  SIZE  AVAILABLE  IMAGES
2 (current)    v2          2     2          app:2
1 (last good)  v1          6     6          app:1

Take the canary back:
  kubectl deploy abort web --revision=2 -n default
Pass this step early:
  kubectl deploy promote web --revision=2 --step=2 -n default
Follow the rollout:
  kubectl deploy explain web --watch --revision=2 -n default
)");
}

TEST_F(ExplainPlan, CountsDownOnlyWhileTheHoldsClockRuns) {
  scene.deployment.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  const Explanation running = Explained(nullptr);
  EXPECT_THAT(RenderTable({Aged(running, 12s)}, {}, false),
              HasSubstr("3m   2/8      8/8        app:2   step 2 of 3, baking, 7m0s left"));
  EXPECT_EQ(RenderSummary(Aged(running, 12s)), RenderSummary(running));

  scene.deployment.paused = true;
  record.held.Run(false, fixtures::kNow);
  EXPECT_THAT(RenderText(Aged(Explained(nullptr), 1h), {}), HasSubstr("7m12s left (stopped)"));
}

TEST_F(ExplainPlan, OffersToAbortACanaryThatAPausedTemplateHasLeft) {
  scene.deployment.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  scene.deployment.paused = true;
  scene.ChangeImage("v3");
  const std::string waiting = RenderText(Explained(nullptr), {});
  EXPECT_THAT(waiting, HasSubstr("paused: the plan has not started"));
  EXPECT_THAT(waiting, HasSubstr("Take the canary back"));

  scene.ChangeImage("v1");
  EXPECT_THAT(RenderText(Explained(nullptr), {}), HasSubstr("Take the earlier canary back"));
}

TEST_F(ExplainPlan, MakesNothingUpAboutAPlanThatItCannotRead) {
  const Explanation explanation = Explained(nullptr);
  EXPECT_TRUE(explanation.next.empty()) << "an ordinary rollout would scale the canary up";
  EXPECT_TRUE(explanation.plan.empty() && explanation.settings.empty());
  const std::string text = RenderText(explanation, {});
  EXPECT_THAT(text, HasSubstr("step 2 of 3, baking\nIt is at step 2 of 3 until noon."));
  EXPECT_THAT(text, HasSubstr("the Namespace, which you may not read"));
  EXPECT_THAT(text, Not(HasSubstr("promoted")));
}

TEST_F(ExplainPlan, KeepsALongPlanShortWhileItIsFollowed) {
  scene.deployment.annotations.Set(rollout::kCanaryPlan,
                                   "1 1m,1 2m,1 3m,25% 4m,3 5m,4 6m,5 7m,6 8m");
  record.place.step = 4;
  record.steps = 8;
  const std::string text = RenderText(Explained(nullptr), {.brief = true});
  EXPECT_THAT(text, HasSubstr("STATE\n  3 "));
  EXPECT_THAT(text, HasSubstr("7m\n\n"));
}

TEST_F(ExplainPlan, GivesNoSuccessForAPlanThatStandsAtZeroReplicas) {
  scene.deployment.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  scene.deployment.replicas = 0;
  scene.deployment.status.counts = {};
  EXPECT_EQ(Explained(nullptr).verdict.kind, Verdict::Kind::kOpen);
}

TEST_F(ExplainPlan, SaysWhoManagesItOrThatThisCannotBeTold) {
  using By = Management::By;
  constexpr const char* kBuiltIn = "kube-controller-manager";
  const struct {
    const char* observed_by;
    const char* label;
    bool has_canary_condition;
    By want;
  } cases[] = {
      {"deployment-controller", "", false, By::kDaemon},
      {"deployment-controller", "true", false, By::kDaemon},
      {"deployment-controller", "false", false, By::kUnknown},
      {kBuiltIn, "", false, By::kAnother},
      {kBuiltIn, "true", false, By::kUnknown},
      {kBuiltIn, "true", true, By::kDaemon},
      {"", "", false, By::kUnknown},
  };
  scene.deployment.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  const apps::Conditions conditions = scene.deployment.status.conditions;
  for (const auto& c : cases) {
    scene.deployment.observed_by = c.observed_by;
    scene.deployment.status.conditions = conditions;
    if (!c.has_canary_condition) scene.deployment.status.conditions.pop_back();
    team.labels.Set(apps::kManagedLabel, c.label);
    const Explanation explanation = Explained(&team);
    EXPECT_EQ(explanation.management.by, c.want) << c.observed_by << ", label " << c.label;
    EXPECT_EQ(explanation.progress.has_value(), c.want != By::kAnother);
  }
  scene.deployment.status.observed_generation = 0;
  EXPECT_EQ(Explained(&team).management.by, By::kNobody);
}

TEST_F(ExplainPlan, ShowsTheRouteAndOnlyWhatIsLeftOfItsDrain) {
  scene.deployment.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  scene.deployment.annotations.Set(rollout::kRoute, "httproute/shop");
  scene.replica_sets[0].size = scene.replica_sets[0].status.available = 8;
  for (apps::ReplicaSet& each : scene.replica_sets) {
    each.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
    each.annotations.Set(rollout::kRoute, "httproute/shop");
  }
  // A user who may not read the route is told nothing about it.
  EXPECT_THAT(RenderText(Explained(&team), {}), Not(HasSubstr("Next")));

  rollout::Traffic traffic{.engaged = true,
                           .sides = {{"v1", {750, 750, 8}}, {"v2", {250, 250, 2, {"web-v2"}}}},
                           .by_pods = 0,
                           .routes = {"httproute/shop"},
                           .bypasses = {"Callers get past"},
                           .testers = "x-canary: yes"};
  scene.facts.router = std::make_shared<fixtures::FixedRouter>(traffic);
  EXPECT_THAT(RenderText(Explained(&team), {.columns = 80}), HasSubstr(R"(
  STEP  SIZE  PODS  REQUESTS  HOLD    STATE
  1     1     1     11.2%     2m      passed
> 2     25%   2     25%       10m     baking, 7m12s left; 2 of 2 available
  3     50%   4     50%       manual

Waiting for   the end of the step's hold
Traffic       httproute/shop sends 25% of its requests to the canary
              Testers reach the canary with the header x-canary: yes
              The canary alone is behind Service web-v2
              Callers get past
)"));
  traffic.settled = false;
  scene.facts.router = std::make_shared<fixtures::FixedRouter>(traffic);
  EXPECT_EQ(Explained(&team).waiting_for, "the route's last change to drain");
}

TEST_F(ExplainPlan, TakesAnUnknownCheckFromTheDaemon) {
  const std::string message = "The canary plan cannot be followed: there is no check \"speed\"";
  scene.deployment.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  scene.deployment.annotations.Set(rollout::kChecks, "speed < 1");
  record.problem = "there is no check \"speed\"";
  const Explanation explained = Explained(&team);
  EXPECT_EQ(explained.stall.value_or(diagnosis::Stall()).message, message);
  EXPECT_FALSE(explained.progress.value_or(PlanProgress{.can_promote = true}).can_promote);
  ++scene.deployment.generation;
  EXPECT_FALSE(Explained(&team).stall);
}

TEST_F(ExplainPlan, ShowsNoStepAfterAHandBack) {
  scene.deployment.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  scene.deployment.status.conditions.pop_back();
  has_record = false;
  const Explanation explanation = Explained(&team);
  EXPECT_EQ(explanation.management.by, Management::By::kUnknown);
  EXPECT_FALSE(explanation.progress);
  EXPECT_EQ(explanation.state, State::kProgressing);
}

TEST_F(ExplainPlan, IsCompleteOnceAnotherControllerHasFinishedADeadDaemonsPlan) {
  scene.deployment.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  const apps::Condition left_behind = scene.deployment.status.conditions.back();
  scene.replica_sets.clear();
  scene.hints.good.last = scene.Add("v1", 0, 0).id.uid;
  scene.Add("v2", 8, 8);
  scene.deployment.status.conditions = {left_behind};
  scene.StoreProgressing(rollout::kNewReplicaSetAvailable, "v2");
  scene.deployment.status.counts = {.replicas = 8, .updated = 8, .ready = 8, .available = 8};
  scene.deployment.observed_by = "kube-controller-manager";
  const Explanation explanation = Explained(&team);
  EXPECT_EQ(explanation.management.by, Management::By::kAnother);
  EXPECT_EQ(explanation.state, State::kComplete);
  EXPECT_EQ(explanation.updated, 8);
}

TEST_F(ExplainPlan, OffersToSkipTheStepsWhereTheyCannotHelp) {
  const std::string offer = "promote web --full --revision=2";
  team.annotations.Set(rollout::kCanaryPlan, kThreeSteps);
  EXPECT_THAT(RenderText(Explained(&team), {}), Not(HasSubstr(offer)));

  scene.replica_sets[0].status.available = 0;
  scene.AddPod(scene.replica_sets[0], "down").trouble =
      std::make_shared<const apps::Trouble>(apps::Trouble{.kind = apps::Trouble::Kind::kCrash});
  EXPECT_THAT(RenderText(Explained(&team), {}), HasSubstr(offer));

  scene.pods.clear();
  scene.deployment.replicas = 0;
  EXPECT_THAT(RenderText(Explained(&team), {}), HasSubstr(offer));
}

}  // namespace
}  // namespace deployment_controller::explain

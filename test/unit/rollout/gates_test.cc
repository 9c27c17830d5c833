#include <gtest/gtest.h>
#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>
#include "rollout/planner/update_hints.h"
#include "rollout/release/crashes.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/status/canary_status.h"
#include "rollout/status/warnings.h"
#include "test/unit/rollout/planned_scene.h"

namespace deployment_controller::rollout {
namespace {

// Which revisions follow the plan, and what may abort them.

using namespace std::chrono_literals;
using fixtures::kNow;
using fixtures::Lines;
using Verb = CanaryCommand::Verb;

Canary CanaryIn(const fixtures::Scene& scene) { return ViewOf(scene.Snapshot()).canary; }

Lines WarningsOf(const fixtures::Scene& scene) {
  Lines reasons;
  for (const Event& each : StandingWarnings(ViewOf(scene.Snapshot())))
    reasons.push_back(each.reason);
  return reasons;
}

void SetPods(apps::ReplicaSet& replica_set, int32_t size, int32_t available) {
  replica_set.size = replica_set.status.replicas = size;
  replica_set.status.available = replica_set.status.ready = available;
}

void Apply(PlannedScene& scene, std::string_view image) {
  scene.ChangeImage(image);
  scene.facts.templates_compared = true;
  scene.StoreRecords();
}

void ShowAbort(PlannedScene& scene) {
  scene.Give(Verb::kAbort, scene.record().place);
  scene.StoreProgressing(kTimedOut, "canary");
  apps::Conditions& conditions = scene.deployment.status.conditions;
  conditions.push_back(
      {std::string(kLastFailure), "True", "AbortRequested", scene.record().AbortText("canary")});
  RecordCanaryState(ViewOf(scene.Snapshot()), "aborted", kNow, conditions);
}

void AddLoopingPod(PlannedScene& scene, const apps::ReplicaSet& owner, const std::string& name) {
  scene.AddPod(owner, name).trouble = std::make_shared<const apps::Trouble>(
      apps::Trouble{.kind = apps::Trouble::Kind::kCrash,
                    .backing_off = true,
                    .loop = apps::Trouble::Loop::kBackingOff});
}

TEST(Gates, AnAbortedImageWaitsAtItsGateAfterAScaleToZeroAndARestart) {
  PlannedScene scene("1 manual", 4, 3, 1);
  ShowAbort(scene);
  scene.deployment.replicas = 0;
  SetPods(scene.stable(), 0, 0);
  SetPods(scene.canary(), 0, 0);
  scene.Add("restarted", 0, 0);
  Apply(scene, "restarted");
  EXPECT_EQ(CanaryIn(scene).stage(), Stage::kApproaching);
  EXPECT_EQ(WarningsOf(scene), Lines{"PlanWaitsAtZero"});

  scene.deployment.replicas = 4;
  scene.StoreRecords();
  EXPECT_EQ(scene.Next(), (Lines{"stable to 4", "restarted to 1"}));
}

TEST(Gates, ARollbackToBeforeThePlanRunsNoStepsButAnUnfinishedRevisionDoes) {
  PlannedScene scene("none", 4, 0, 4);
  scene.Add("unfinished", 1, 0);
  scene.hints.good.last = scene.canary().id.uid;
  scene.ChangeImage("unfinished");
  scene.EditPlan("1 manual");
  EXPECT_TRUE(CanaryIn(scene).HoldsBack());

  Apply(scene, "stable");
  EXPECT_FALSE(CanaryIn(scene).Applies());
  EXPECT_EQ(scene.events, (Lines{"CanaryStep", "PlanSkipped"}));
  Apply(scene, "unfinished");
  EXPECT_TRUE(CanaryIn(scene).HoldsBack());
}

TEST(Gates, ADamagedRecordStartsAtStepOneUnlessTheStatusShowsAnAbort) {
  for (const char* text : {"", "canary/v1 step=x", "canary/v9 stage=done", "other/v1 stage=done",
                           "canary/v1 attempt=1 phase=finishing revision=2 stable=canary step=2"}) {
    SCOPED_TRACE(text);
    PlannedScene scene("1 manual, 2 manual", 4, 3, 1);
    scene.Give(Verb::kPromote, scene.record().place);
    scene.canary().annotations.Set(kCanaryState, text);
    scene.StoreRecords();
    EXPECT_TRUE(scene.record().IsAtStep() && scene.record().place.step == 1);

    ShowAbort(scene);
    scene.canary().annotations.Set(kCanaryState, text);
    scene.EditPlan("none");
    EXPECT_EQ(scene.record().stage, Stage::kAborted);
  }
}

TEST(Gates, ACanaryGetsNoMorePodsWhenStableIsDeleted) {
  PlannedScene scene("1 manual", 4, 3, 1);
  scene.replica_sets.pop_front();
  scene.facts.read_names = {"stable"};
  scene.StoreRecords();
  EXPECT_EQ(scene.Next(), Lines{});
  EXPECT_EQ(WarningsOf(scene), Lines{"StableDown"});
  scene.Give(Verb::kPromoteFully, scene.record().place);
  EXPECT_EQ(scene.Next(), Lines{"canary to 4"});
}

TEST(Gates, ADeletedReplicaSetOfAFinishedReleaseDoesNotBringTheOlderVersionBack) {
  PlannedScene scene("1 manual", 4, 3, 1);
  SetPods(scene.stable(), 0, 0);
  scene.deployment.annotations.Set(kRevision, "2");
  scene.StoreProgressing(kNewReplicaSetAvailable, "canary");
  scene.replica_sets.pop_back();
  scene.facts.templates_compared = true;
  EXPECT_FALSE(CanaryIn(scene).Applies());
  scene.ChangeImage("next");
  EXPECT_TRUE(CanaryIn(scene).HoldsBack());
}

TEST(Gates, AHeldTemplateStaysHeldWhenEveryReplicaSetIsDeleted) {
  PlannedScene scene("1 manual", 4, 3, 1);
  RecordCanaryState(ViewOf(scene.Snapshot()), "", kNow, scene.deployment.status.conditions);
  scene.hints.progressing_template = scene.deployment.digest;
  scene.replica_sets.clear();
  EXPECT_TRUE(CanaryIn(scene).HoldsBack());
}

TEST(Gates, ALostReplicaSetThatNeverCompletedFollowsThePlan) {
  PlannedScene scene("1 manual", 4, 4, 0);
  scene.hints.progressing_template = scene.deployment.digest;
  scene.replica_sets.pop_back();
  EXPECT_TRUE(CanaryIn(scene).HoldsBack());
}

TEST(Gates, ARollbackGoesOnToARevisionThatHasOnlyTheMarkOfFormatTwo) {
  PlannedScene scene("1 manual", 4, 2, 3);
  scene.canary().annotations.Erase(kCanaryState);
  scene.canary().annotations.Set(kCanaryProven, OwnAnnotationValue("canary", "true"));
  EXPECT_FALSE(CanaryIn(scene).Applies());
}

TEST(Gates, ABadPlanCanBeSkippedOnlyWhileStableIsDown) {
  PlannedScene scene("1 manual", 4, 3, 1);
  scene.EditPlan("1 typo");
  EXPECT_EQ(scene.Give(Verb::kPromoteFully, scene.record().place),
            CanaryCommand::Outcome::kRefused);
  SetPods(scene.stable(), 3, 0);
  AddLoopingPod(scene, scene.stable(), "down");
  EXPECT_EQ(scene.Give(Verb::kPromoteFully, scene.record().place), CanaryCommand::Outcome::kDone);
}

TEST(Gates, AnAbortIsBoundToTheRevisionAndAPromotionToTheStep) {
  PlannedScene scene("1 manual, 2 manual", 4, 3, 1);
  const CanaryPlace first = scene.record().place;
  scene.Give(Verb::kPromote, first);
  EXPECT_EQ(scene.Give(Verb::kPromote, first), CanaryCommand::Outcome::kRefused);
  EXPECT_EQ(scene.Give(Verb::kAbort, {first.revision - 1}), CanaryCommand::Outcome::kRefused);
  EXPECT_EQ(scene.Give(Verb::kAbort, first), CanaryCommand::Outcome::kDone);
}

TEST(Gates, AnInheritedPlanHoldsWhileItsNamespaceCannotBeRead) {
  PlannedScene scene("1 manual", 4, 3, 1);
  CanaryRecord record = scene.record();
  record.inherited = true;
  scene.canary().annotations.Set(kCanaryState, OwnAnnotationValue("canary", record.ToString()));
  scene.deployment.annotations.Erase(kCanaryPlan);
  scene.StoreRecords();
  EXPECT_EQ(scene.Next(), Lines{});
  EXPECT_EQ(scene.record().problem, "the Namespace that has it cannot be read");
}

TEST(Gates, TheOnlyPodOfACanaryIsNoSuccessWhileWeYield) {
  PlannedScene scene("1 manual", 1, 1, 1);
  SetPods(scene.stable(), 1, 0);
  scene.stable().status.replicas = 0;
  const Snapshot snapshot = scene.Snapshot();
  UpdateHints(ViewOf(snapshot, {.follows_plans = false}), /*observing=*/true, kNow, {},
              scene.hints);
  EXPECT_TRUE(CanaryIn(scene).HoldsBack());
}

TEST(Crashes, ItIsAnOutageOnlyIfHalfOfStablesPodsCrash) {
  for (const int crashing : {0, 1, 2, 4}) {
    PlannedScene scene("1 manual", 5, 4, 1);
    for (int pod = 0; pod < crashing; ++pod)
      AddLoopingPod(scene, scene.stable(), std::to_string(pod));
    for (int pod = crashing; pod < 4; ++pod)
      scene.AddPod(scene.stable(), std::to_string(pod)).ready = true;
    AddLoopingPod(scene, scene.canary(), "new");
    scene.facts.pods_are_live = true;
    scene.StoreRecords();
    EXPECT_EQ(scene.record().stage == Stage::kAborted, crashing < 2) << crashing;
  }
}

// A pod that began a day ago, and runs again after each exit. The times are minutes before now.
std::shared_ptr<const apps::Trouble> Exited(int32_t count, int began, int ended) {
  return std::make_shared<const apps::Trouble>(
      apps::Trouble{.kind = apps::Trouble::Kind::kCrash,
                    .exits = {"app", "OOMKilled, exit code 137", count, kNow - 24h,
                              kNow - began * 1min, kNow - ended * 1min}});
}

TEST(Crashes, TheThirdExitWithinAnHourAborts) {
  const struct {
    const char* name;
    std::vector<int> exits;  // In minutes before now.
    std::shared_ptr<const apps::Trouble> stable;
    bool want;
  } cases[] = {
      {"two exits", {20, 0}, nullptr, false},
      {"three within the hour", {59, 30, 0}, nullptr, true},
      {"three in a little more", {61, 30, 0}, nullptr, false},
      {"the last three of many", {900, 500, 40, 20, 0}, nullptr, true},
      {"three that are long over", {100, 80, 60}, nullptr, false},
      {"stable exits alike", {40, 20, 0}, Exited(9, 35, 15), false},
      {"stable exited this morning", {40, 20, 0}, Exited(9, 320, 300), true},
  };
  for (const auto& c : cases) {
    PlannedScene scene("1 manual", 2, 1, 1);
    scene.AddPod(scene.stable(), "old").trouble = c.stable;
    apps::Pod& pod = scene.AddPod(scene.canary(), "new");
    int began = 24 * 60;
    int32_t count = 0;
    for (const int ended : c.exits) {
      pod.trouble = Exited(++count, std::exchange(began, ended), ended);
      scene.Look(0s, 0s);
    }
    const Snapshot snapshot = scene.Snapshot();
    const Rollout rollout = ViewOf(snapshot);
    EXPECT_EQ(
        CrashOfCanaryAlone(rollout, *rollout.current, rollout.canary.stable, kNow),
        c.want ? "Container \"app\" of pod \"new\" keeps crashing: OOMKilled, exit code 137" : "")
        << c.name;
  }
}

TEST(Gates, ACanaryThatIsLeftAloneWhileWeYieldIsNotGood) {
  const struct {
    const char* name;
    Stage stage;
    bool has_plan;
    bool is_good;
  } cases[] = {
      {"at a step", Stage::kApproaching, true, false},
      {"before its first step", Stage::kPending, true, false},
      {"after its last step", Stage::kFinishing, true, true},
      {"after the plan was removed", Stage::kPending, false, true},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    PlannedScene scene("1 manual", 1, 1, 1);
    CanaryRecord record = scene.record().Afresh(c.stage);
    if (c.stage == Stage::kFinishing) record.standing = Standing::kServed;
    scene.canary().annotations.Set(kCanaryState, OwnAnnotationValue("canary", record.ToString()));
    if (!c.has_plan) scene.deployment.annotations.Erase(kCanaryPlan);
    SetPods(scene.stable(), 0, 0);

    const Snapshot snapshot = scene.Snapshot();
    Policy yielding;
    yielding.follows_plans = false;
    const Rollout rollout = ViewOf(snapshot, yielding);
    EXPECT_EQ(GoodRevisionsOf(rollout).last == rollout.current, c.is_good);
  }
}

TEST(Gates, ACanaryWithTheNameOfADeletedGoodRevisionIsNotGood) {
  PlannedScene scene("1 manual", 2, 1, 1);
  scene.canary().annotations.Set(kGoodRevision, OwnAnnotationValue("canary", "previous"));
  scene.replica_sets.pop_front();
  EXPECT_TRUE(CanaryIn(scene).HoldsBack());
}

TEST(Gates, APauseWithoutADeadlineKeepsAnEarlierSuccessOnlyWithoutAPlan) {
  for (const bool has_plan : {true, false}) {
    fixtures::Scene scene("v1", 1, 1, 0);
    if (has_plan) scene.deployment.annotations.Set(kCanaryPlan, "1 manual");
    scene.Add("v1", 1, 1);
    scene.StoreProgressing(kNewReplicaSetAvailable, "v1");
    scene.ChangeImage("v2");
    scene.deployment.paused = true;
    scene.deployment.deadline.reset();
    const StatusUpdate update = scene.Status();
    EXPECT_EQ(FindCondition(update.status.conditions, kProgressing) == nullptr, has_plan);
  }
}

TEST(Gates, ATemplateIsNotAbortedWithItsGroupIfTheReleaseBeforeItCameAfterThatAbort) {
  for (const int32_t round_before : {1, 2}) {
    PlannedScene scene("1 manual", 2, 1, 1);
    CanaryRecord record = scene.record();
    record.group = "shop";
    record.round = round_before;
    scene.canary().annotations.Set(kCanaryState, OwnAnnotationValue("canary", record.ToString()));
    scene.ChangeImage("newer");
    scene.deployment.status.observed_generation = scene.deployment.generation;

    Snapshot snapshot = scene.Snapshot();
    snapshot.group = {
        .name = "shop", .blocker = {{"other"}}, .abort = {1, "other"}, .next_round = 2};
    UpdateHints(ViewOf(snapshot), /*observing=*/false, kNow, {}, snapshot.hints);
    EXPECT_EQ(snapshot.hints.arrival.round, round_before);
  }
}

TEST(Gates, ARestoredDeploymentWaitsForItsReplicaSets) {
  const struct {
    const char* name;
    bool has_plan;
    const char* revision;
    std::chrono::seconds age, deadline, wait;
  } cases[] = {
      {"just restored", true, "2", 0s, 600s, 10s},
      {"a little later", true, "2", 7s, 600s, 3s},
      {"no longer than ten seconds", true, "2", 10s, 600s, 0s},
      {"no longer than half of its deadline", true, "2", 0s, 4s, 2s},
      {"not for an apiserver whose clock is ahead", true, "2", -60s, 600s, 0s},
      {"not at its first revision", true, "1", 0s, 600s, 0s},
      {"not if it comes from a manifest", true, "", 0s, 600s, 0s},
      {"not without a plan", false, "2", 0s, 600s, 0s},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    fixtures::Scene scene("v2", 2, 1, 0);
    if (c.has_plan) scene.deployment.annotations.Set(kCanaryPlan, "1 manual");
    scene.deployment.annotations.Set(kRevision, c.revision);
    scene.deployment.created = kNow - c.age;
    scene.deployment.deadline = c.deadline;
    const Plan plan = scene.Plan();
    EXPECT_EQ(plan.steps.empty(), c.wait > 0s);
    EXPECT_EQ(plan.replan_at.value_or(kNow), kNow + c.wait);
  }
}

}  // namespace

TEST(Crashes, ACanaryWhosePodsKeepFailingIsAbortedUnlessStablesDoToo) {
  for (const int stable_failures : {1, 2}) {
    PlannedScene scene("1 2m", 4, 3, 1);
    const auto fail = [&](const apps::ReplicaSet& owner) {
      apps::Pod& pod = scene.AddPod(owner, "pod-" + std::to_string(scene.pods.size()));
      pod.finished = true;
      pod.unready_since = kNow;
      pod.trouble = std::make_shared<const apps::Trouble>(
          apps::Trouble{.kind = apps::Trouble::Kind::kFailed, .detail = "Evicted"});
      return CrashOfCanaryAlone(ViewOf(scene.Snapshot()), scene.canary(), &scene.stable(), kNow);
    };
    for (int count = 0; count < stable_failures; ++count) fail(scene.stable());
    fail(scene.canary());
    EXPECT_EQ(fail(scene.canary()), "");
    EXPECT_EQ(fail(scene.canary()).ends_with("2 others within an hour: Evicted"),
              stable_failures == 1);
  }
}

TEST(Crashes, AStablePodThatIsUpBetweenTwoCrashesCountsForAnOutage) {
  PlannedScene scene("1 2m", 2, 1, 1);
  AddLoopingPod(scene, scene.canary(), "canary");
  scene.AddPod(scene.stable(), "stable").trouble =
      std::make_shared<const apps::Trouble>(apps::Trouble{
          .kind = apps::Trouble::Kind::kCrash, .recovered_at = kNow + 30s, .exits = {.count = 4}});
  const auto verdict_at = [&](kube::WallTime now) {
    return CrashOfCanaryAlone(ViewOf(scene.Snapshot()), scene.canary(), &scene.stable(), now);
  };
  EXPECT_EQ(verdict_at(kNow), "");
  EXPECT_NE(verdict_at(kNow + 30s), "");
}

TEST(Gates, AnEditThatMovesAGateForwardDoesNotSkipIt) {
  PlannedScene scene("1 0s, 1 manual, 2 0s", 4, 3, 1);
  ASSERT_EQ(scene.record().place.step, 2);
  scene.EditPlan("1 manual, 2 0s");
  EXPECT_EQ(scene.record().place.step, 1);
  EXPECT_EQ(scene.record().stage, Stage::kAwaiting);
  scene.EditPlan("none");
  EXPECT_EQ(scene.events.back(), "PlanRemoved");
}

TEST(Gates, ARestartFollowsThePlanAfterStableHasBeenDeleted) {
  PlannedScene scene("1 manual", 4, 3, 1);
  scene.replica_sets.pop_front();
  scene.facts.read_names = {"stable"};
  Apply(scene, "restarted");
  EXPECT_TRUE(CanaryIn(scene).HoldsBack());
}

}  // namespace deployment_controller::rollout

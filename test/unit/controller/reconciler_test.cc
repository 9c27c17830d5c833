#include <gtest/gtest.h>

#include <algorithm>

#include "controller/lanes.h"
#include "rollout/records/conditions.h"
#include "test/support/fixtures/protobuf.h"
#include "test/unit/controller/rig.h"

namespace deployment_controller::controller {
namespace {

using fixtures::Lines;
using std::chrono::seconds;

// Ten replicas of v1, as the built-in controller leaves them.
fixtures::Scene Settled() {
  fixtures::Scene scene("v1", 10, 3, 2);
  scene.Add("v1", 10, 10);
  scene.deployment.status = scene.Status().status;
  return scene;
}

apps::ReplicaSet Orphan() {
  return {.id = {"default", "orphan", kube::api::Uid("o")}, .labels = {{"app", "web"}}};
}

int64_t Count(const Lines& lines, const char* line) {
  return std::count(lines.begin(), lines.end(), line);
}

TEST(Reconciler, TakesASettledDeploymentOverWithoutARequestOrATimer) {
  Rig rig(Settled());
  EXPECT_EQ(rig.Drain(), Lines{});
  EXPECT_EQ(rig.queue.NextDue(), std::nullopt);
}

TEST(Reconciler, WritesStatusOnceAndWaitsForItsOwnWrites) {
  Rig rig(Settled());
  rig.scene.ChangeImage("v2");
  rig.Sync();
  EXPECT_EQ(rig.Drain(), (Lines{"create", "scale to 8", "scale to 5", "status"}));
  EXPECT_EQ(rig.events, Lines(3, "ScalingReplicaSet"));

  rig.queue.Add("default/web");
  EXPECT_EQ(rig.Drain(), Lines{});
  EXPECT_EQ(rig.last_report.outcome, Outcome::kWaiting);
  rig.clock.Advance(kLongestCacheWait);
  rig.Drain();
  EXPECT_TRUE(rig.last_report.relist_due);
}

TEST(Reconciler, WritesCountsOnceTheyStandStillOrHaveWaitedTwoSeconds) {
  Rig rig(Settled());
  const auto run_with_ready = [&](int32_t ready, int milliseconds) {
    rig.scene.replica_sets[0].status.available = 9;
    rig.scene.replica_sets[0].status.ready = ready;
    return rig.Run(std::chrono::milliseconds(milliseconds));
  };
  EXPECT_EQ(run_with_ready(9, 200), Lines{"status"}) << "it is no longer complete";
  for (const int32_t ready : {8, 7}) EXPECT_EQ(run_with_ready(ready, 600), Lines{});
  EXPECT_EQ(rig.Run(std::chrono::milliseconds(300)), Lines{"status"});
  EXPECT_EQ(rig.scene.deployment.status.counts.ready, 7);

  for (const int32_t ready : {6, 5, 4}) EXPECT_EQ(run_with_ready(ready, 600), Lines{});
  EXPECT_EQ(run_with_ready(3, 300), Lines{"status"});
  EXPECT_EQ(rig.scene.deployment.status.counts.ready, 3);
}

TEST(Reconciler, ReadsWhatBecameOfAWriteWhoseReplyWasLost) {
  Rig rig(Settled());
  rig.scene.ChangeImage("v2");
  rig.fault = {"create", {kube::ErrorCode::kUnavailable}, /*applied=*/true};
  rig.Sync();
  EXPECT_EQ(rig.Drain(), Lines{"create"});
  rig.clock.Advance(seconds(1));
  EXPECT_EQ(rig.Drain(), (Lines{"get replicaset", "scale to 8", "scale to 5", "status"}));
  EXPECT_EQ(rig.scene.deployment.status.collision_count, std::nullopt);
}

TEST(Reconciler, WaitsForTheWatchAfterAConflict) {
  Rig rig(Settled());
  rig.scene.deployment.replicas = 11;
  rig.Sync();
  rig.scene.replica_sets[0].status.ready = 9;
  EXPECT_EQ(rig.Drain(), Lines{"scale to 11"});
  EXPECT_EQ(rig.last_report.outcome, Outcome::kConflict);
  rig.queue.Add("default/web");
  EXPECT_EQ(rig.Drain(), Lines{});
  rig.Sync();
  EXPECT_EQ(rig.Drain(), Lines{"scale to 11"});
  EXPECT_EQ(rig.Run(seconds(1)), Lines{"status"});
}

TEST(Reconciler, ShowsARefusalAndRetriesForEver) {
  Rig rig(Settled());
  rig.scene.ChangeImage("v2");
  rig.fault = {"scale", {kube::ErrorCode::kForbidden, "house rule", 403}};
  rig.Run(seconds(1));
  EXPECT_EQ(rig.ReasonOf(rollout::kStalled), "WriteRefused");
  EXPECT_EQ(rig.scene.deployment.status.observed_generation, 2);

  rig.Run(seconds(599));
  EXPECT_EQ(Count(rig.Run(seconds(300)), "scale to 8"), 10);
  EXPECT_EQ(rig.ReasonOf(rollout::kProgressing), rollout::kTimedOut);
  EXPECT_EQ(Count(rig.events, "WriteRefused"), 1);

  rig.fault.reset();
  rig.Run(seconds(31));
  EXPECT_EQ(rig.ReasonOf(rollout::kStalled), "");
}

TEST(Reconciler, TakesAConflictThatNoChangeExplainsForARefusal) {
  for (const char* write : {"create", "scale to 8", "patch"}) {
    SCOPED_TRACE(write);
    Rig rig(Settled());
    rig.scene.ChangeImage("v2");
    rig.scene.replica_sets.push_back(Orphan());
    rig.fault = {write, {kube::ErrorCode::kConflict, "house rule", 409}};
    rig.Run(seconds(5));
    EXPECT_EQ(rig.ReasonOf(rollout::kStalled), "WriteRefused");

    rig.Run(seconds(300));
    EXPECT_LE(Count(rig.Run(seconds(300)), write), 20);
    rig.fault.reset();
    EXPECT_EQ(Count(rig.Run(seconds(35)), "scale to 5"), 1);
  }
}

TEST(Reconciler, ShowsALastingFailureThoughOthersKeepWritingTheObject) {
  Rig rig(Settled());
  rig.scene.deployment.replicas = 11;
  rig.fault = {"scale", {kube::ErrorCode::kServerError, "the webhook is down", 500}};
  for (int32_t ready = 0; ready < 5; ++ready) {
    rig.scene.replica_sets[0].status.ready = ready;
    rig.Run(seconds(1));
  }
  EXPECT_EQ(rig.ReasonOf(rollout::kStalled), "WriteRefused");
}

TEST(Reconciler, KeepsItsPaceWhileWritesLandWithoutAReply) {
  Rig rig(Settled());
  rig.fault = {"scale", {kube::ErrorCode::kUnavailable}, /*applied=*/true};
  for (int32_t replicas = 11; replicas < 30; ++replicas) {
    rig.scene.deployment.replicas = replicas;
    rig.Run(std::chrono::milliseconds(100));
    ASSERT_EQ(rig.scene.replica_sets[0].size, replicas);
  }
}

TEST(Reconciler, RestoresAtTheDeadlineThoughARefusedCreateIsBackingOff) {
  fixtures::Scene scene = Settled();
  scene.deployment.recreate = true;
  scene.deployment.annotations.Set(rollout::kOnFailure, "restore");
  Rig rig(scene);
  rig.Run(seconds(1));
  rig.fault = {"create", {kube::ErrorCode::kForbidden, "house rule", 403}};
  rig.scene.ChangeImage("v2");
  rig.Run(seconds(1));
  rig.scene.replica_sets[0].status = {.observed_generation = 1};
  EXPECT_EQ(Count(rig.Run(seconds(603)), "scale to 10"), 1);
  EXPECT_EQ(Count(rig.events, "Restoring"), 1);
}

TEST(Reconciler, KeepsQuietAboutAHiccupAndReturnsSoonAfterAnOutage) {
  Rig rig(Settled());
  rig.scene.deployment.replicas = 11;
  rig.fault = {"", {kube::ErrorCode::kUnavailable}};
  rig.Run(seconds(600));
  rig.fault.reset();
  EXPECT_EQ(Count(rig.Run(seconds(5)), "scale to 11"), 1);
  EXPECT_EQ(rig.events, Lines{"ScalingReplicaSet"});
}

TEST(Reconciler, ObeysRetryAfterWhateverWakesIt) {
  Rig rig(Settled());
  rig.scene.deployment.replicas = 11;
  rig.fault = {"", {kube::ErrorCode::kTooManyRequests, "", 429, "", seconds(8)}};
  EXPECT_EQ(rig.Run(seconds(1)).size(), 1);
  rig.scene.replica_sets[0].status.ready = 9;
  EXPECT_EQ(rig.Run(seconds(6)), Lines{});
}

TEST(Reconciler, SpendsManyReadsOnAnAddedFieldOnlyAfterTwoVersionsHaveAnswered) {
  for (const bool two_versions : {false, true}) {
    Rig rig(Settled());
    rig.Drain();
    apps::Deployment& deployment = rig.scene.deployment;
    if (two_versions) {
      // The reply to a status write has a default that the cached Deployment lacks.
      rig.scene.replica_sets[0].status.available = 0;
      rig.Sync();
      rig.status_reply_template = fixtures::PodTemplate("v1", fixtures::Number(78, 1));
      ASSERT_EQ(rig.Drain(), Lines{"status"});
      rig.status_reply_template.clear();
    }
    rig.scene.SetTemplate(fixtures::PodTemplate("v1", fixtures::Number(77, 1)));
    ++deployment.generation;
    rig.Sync();
    const Lines requests = rig.Drain();
    EXPECT_EQ(std::ranges::find(requests, "create") - requests.begin(), two_versions ? 50 : 14);
    EXPECT_EQ(Count(requests, "create"), 1);
  }
}

TEST(Reconciler, GivesUpOnATerminatingNamespace) {
  Rig rig(Settled());
  rig.scene.ChangeImage("v2");
  rig.fault = {"create", {kube::ErrorCode::kForbidden, "", 403, "NamespaceTerminating"}};
  EXPECT_EQ(rig.Run(seconds(60)), Lines{"create"});
  EXPECT_EQ(rig.events, Lines{});
}

TEST(Reconciler, WakesRecreateWhenTheLastOldPodEnds) {
  fixtures::Scene scene = fixtures::Scene::Recreating("v2", 1);
  scene.AddPod(scene.Add("v1", 0, 0), "evicted").finished = true;
  scene.AddPod(scene.replica_sets[0], "last");
  Rig rig(scene);
  EXPECT_EQ(Count(rig.Run(seconds(5)), "create"), 0);
  rig.scene.pods[1].finished = true;
  rig.Sync();
  EXPECT_EQ(rig.Drain(), (Lines{"list pods", "create", "status"}));
}

TEST(Reconciler, AdoptsAnOrphanThatAppears) {
  Rig rig(Settled());
  rig.Drain();
  rig.scene.replica_sets.push_back(Orphan());
  EXPECT_EQ(rig.Run(seconds(1)), (Lines{"get deployment", "patch"}));
}

TEST(Reconciler, ManyOrphansThatNobodySelectsTakeOneTurnAndWakeNobody) {
  Rig rig(Settled());
  rig.Drain();
  for (int i = 0; i < 50; ++i) {
    const std::string name = "stray-" + std::to_string(i);
    rig.scene.replica_sets.push_back(
        {.id = {"default", name, kube::api::Uid(name)}, .labels = {{"app", name}}});
  }
  rig.Sync();
  EXPECT_EQ(rig.RunOnePass(), Lines{});
  EXPECT_EQ(rig.queue.TryGet(), std::nullopt);
}

TEST(OtherControllers, StopUsUntilTheyLeaveWorkUndone) {
  Rig rig(Settled());
  rig.Drain();
  rig.scene.deployment.status.observed_generation = ++rig.scene.deployment.generation;
  rig.scene.deployment.observed_by = "kube-controller-manager";
  EXPECT_EQ(rig.Run(seconds(60)), Lines{});
  EXPECT_TRUE(rig.other.ActiveIn("default"));

  rig.scene.ChangeImage("v2");
  EXPECT_EQ(rig.Run(seconds(15)), Lines{});
  rig.scene.deployment.status.conditions.push_back({"example.com/Scanned", "True"});
  EXPECT_EQ(rig.Run(seconds(4)), Lines{});
  EXPECT_EQ(Count(rig.Run(seconds(2)), "create"), 1);
  EXPECT_FALSE(rig.other.ActiveIn("default"));
}

TEST(OtherControllers, AreNotSuspectedOfOurOwnLostReply) {
  Rig rig(Settled());
  ++rig.scene.deployment.generation;
  rig.fault = {"status", {kube::ErrorCode::kTimeout}, /*applied=*/true};
  rig.Run(seconds(1));
  EXPECT_EQ(rig.scene.deployment.status.observed_generation, 2);
  EXPECT_FALSE(rig.other.ActiveIn("default"));
}

TEST(Modes, ShadowWritesNothingAndReportsAfterFiveSeconds) {
  Rig rig(Settled(), Mode::kShadow);
  rig.scene.deployment.replicas = 11;
  EXPECT_EQ(rig.Run(seconds(4)), Lines{});
  EXPECT_EQ(rig.last_report.disagreement, std::nullopt);
  EXPECT_EQ(rig.Run(seconds(2)), Lines{});
  EXPECT_EQ(rig.last_report.disagreement, "scale ReplicaSet v1 from 10 to 11");
}

TEST(Modes, ShadowHoldsACrashLoopThroughAShortRun) {
  Rig rig(Settled(), Mode::kShadow);
  apps::Pod& pod = rig.scene.AddPod(rig.scene.replica_sets[0], "v1-a");
  for (const bool backing_off : {true, false}) {
    pod.trouble = std::make_shared<apps::Trouble>(
        apps::Trouble{apps::Trouble::Kind::kCrash, "main", "exit code 1", backing_off});
    rig.Run(seconds(2));
    EXPECT_EQ(rig.last_report.stall, "CrashLoopBackOff");
  }
}

TEST(Reconciler, GoesOnReportingAStallWhileItWaitsForTheCaches) {
  Rig rig(Settled());
  rig.scene.replica_sets[0].status.conditions = {{"ReplicaFailure", "True", "FailedCreate"}};
  rig.Sync();
  EXPECT_EQ(rig.Drain(), Lines{"status"});
  rig.queue.Add("default/web");
  rig.Drain();
  EXPECT_EQ(rig.last_report.outcome, Outcome::kWaiting);
  EXPECT_EQ(rig.last_report.stall, "FailedCreate");
}

TEST(Lanes, FollowTheDeploymentsState) {
  fixtures::Scene scene("v1", 1, 1, 0);
  EXPECT_EQ(LaneOf(scene.deployment), kube::workqueue::Lane::kUrgent);
  scene.StoreProgressing(rollout::kTimedOut, "v1");
  EXPECT_EQ(LaneOf(scene.deployment), kube::workqueue::Lane::kBackground);
  ++scene.deployment.generation;
  EXPECT_EQ(LaneOf(scene.deployment), kube::workqueue::Lane::kUrgent);
}

TEST(Modes, ObserveWritesOnlyItsOwnConditions) {
  Rig rig(Settled(), Mode::kObserve);
  rig.scene.ChangeImage("v2");
  rig.scene.replica_sets[0].status.conditions = {{"ReplicaFailure", "True", "FailedCreate"}};
  apps::DeploymentStatus before = rig.scene.deployment.status;
  EXPECT_EQ(rig.Run(seconds(5)), Lines{"status"});
  EXPECT_EQ(rig.events, Lines{"FailedCreate"});
  before.conditions.push_back(rig.scene.deployment.status.conditions.back());
  EXPECT_EQ(rig.scene.deployment.status, before);
}

}  // namespace
}  // namespace deployment_controller::controller

#include <gtest/gtest.h>

#include <algorithm>

#include "controller/lanes.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"
#include "test/unit/controller/rig.h"

namespace deployment_controller::controller {
namespace {

using fixtures::Lines;
using std::chrono::seconds;

// Two replicas of v1 are good. The rollout of v2 has begun, with one pod and a deadline of 60 s.
class Recovery : public testing::Test {
 protected:
  void Begin(std::string_view policy, Mode mode = Mode::kManage) {
    fixtures::Scene scene("v1", 2, 1, 0);
    scene.deployment.deadline = seconds(60);
    scene.deployment.annotations.Set(rollout::kOnFailure, policy);
    scene.Add("v1", 2, 2);
    scene.deployment.status = scene.Status().status;
    rig_.emplace(scene, mode);
    rig_->Run(seconds(1));

    rig_->scene.ChangeImage("v2");
    rig_->scene.AddPod(rig_->scene.Add("v2", 1, 0), "v2-a");
    if (mode == Mode::kObserve) BuiltInReports(rollout::kReplicaSetUpdated);
    rig_->Run(seconds(1));
  }

  void BuiltInReports(std::string_view reason) {
    apps::Deployment& deployment = rig_->scene.deployment;
    deployment.status.observed_generation = deployment.generation;
    rig_->scene.StoreProgressing(reason, "v2", kube::api::ToTimestamp(rig_->clock.Wall()));
  }

  apps::ReplicaSet& Good() { return rig_->scene.replica_sets[0]; }
  apps::ReplicaSet& Failing() { return rig_->scene.replica_sets[1]; }
  bool TimedOut() const { return rig_->ReasonOf(rollout::kProgressing) == rollout::kTimedOut; }

  std::string MessageOf(std::string_view type) const {
    const apps::Condition* found = FindCondition(rig_->scene.deployment.status.conditions, type);
    return found != nullptr ? found->message : "";
  }

  static void Serve(apps::ReplicaSet& replica_set) {
    const int32_t all = replica_set.size;
    replica_set.status = {replica_set.generation, all, all, all};
  }

  std::optional<Rig> rig_;
};

TEST_F(Recovery, APodThatIsReadyAgainAndAgainRenewsTheDeadlineOnlyOnce) {
  Begin("restore");
  for (int round = 0; round < 7; ++round) {
    Failing().status.ready = 1 - Failing().status.ready;
    rig_->Run(seconds(10));
    EXPECT_EQ(TimedOut(), round == 6) << round;
  }
  EXPECT_EQ(Failing().size, 0);
}

TEST_F(Recovery, ANewHighRenewsTheDeadline) {
  Begin("restore");
  rig_->Run(seconds(50));
  Failing().status.ready = 1;
  rig_->Run(seconds(55));
  EXPECT_FALSE(TimedOut());
  rig_->Run(seconds(10));
  EXPECT_TRUE(TimedOut());
}

TEST_F(Recovery, AFlappingAutoscalerDoesNotPutTheDeadlineOff) {
  Begin("restore");
  for (int round = 0; round < 9; ++round) {
    rig_->scene.deployment.replicas = round % 2 == 0 ? 6 : 2;
    ++rig_->scene.deployment.generation;
    rig_->Run(seconds(1));
    Serve(Good());
    Failing().status.replicas = Failing().size;
    rig_->Run(seconds(9));
  }
  EXPECT_TRUE(TimedOut());
}

TEST_F(Recovery, AStepOfTheWallClockMovesTheDeadlineNeitherWay) {
  for (const Mode mode : {Mode::kManage, Mode::kObserve}) {
    for (const int hours : {1, -1}) {
      Begin("undo", mode);
      rig_->clock.wall_step = std::chrono::hours(hours);
      rig_->queue.Add("default/web");
      EXPECT_EQ(std::ranges::count(rig_->Run(seconds(55)), "roll back"), 0) << hours;
      EXPECT_EQ(std::ranges::count(rig_->Run(seconds(15)), "roll back"), 1) << hours;
    }
  }
}

TEST_F(Recovery, AnObserverKeepsItsOwnDeadlineWhileTheBuiltInOneIsRenewed) {
  Begin("undo", Mode::kObserve);
  for (int round = 0; round < 6; ++round) {
    Failing().status.ready = 1 - Failing().status.ready;
    BuiltInReports(rollout::kReplicaSetUpdated);
    EXPECT_EQ(std::ranges::count(rig_->Run(seconds(10)), "roll back"), 0);
  }
  EXPECT_EQ(std::ranges::count(rig_->Run(seconds(5)), "roll back"), 1);
}

TEST_F(Recovery, AnObserverDoesNotTrustATimeoutThatComesTooEarly) {
  Begin("undo", Mode::kObserve);
  BuiltInReports(rollout::kTimedOut);
  EXPECT_EQ(std::ranges::count(rig_->Run(seconds(55)), "roll back"), 0);
  EXPECT_EQ(std::ranges::count(rig_->Run(seconds(6)), "roll back"), 1);
}

TEST_F(Recovery, AnObserverUndoesARolloutThatTheBuiltInControllerStillCallsASuccess) {
  Begin("undo", Mode::kObserve);
  for (const char* named : {"v1", "v2"}) {
    fixtures::Scene scene = rig_->scene;
    scene.StoreProgressing(rollout::kNewReplicaSetAvailable, named);
    scene.deployment.status.counts.unavailable = 1;
    Rig restarted(scene, Mode::kObserve);
    EXPECT_EQ(std::ranges::count(restarted.Run(seconds(60)), "roll back"), 0) << named;
    EXPECT_EQ(std::ranges::count(restarted.Run(seconds(5)), "roll back"), 1) << named;
  }
}

TEST_F(Recovery, ANewObserverGoesByTheBuiltInTimeoutAndNotByItsTimestamp) {
  Begin("undo", Mode::kObserve);
  const fixtures::Scene under_way = rig_->scene;
  rig_.emplace(under_way, Mode::kObserve);
  rig_->clock.wall_step = std::chrono::hours(1);
  EXPECT_EQ(std::ranges::count(rig_->Run(seconds(20)), "roll back"), 0);
  BuiltInReports(rollout::kTimedOut);
  EXPECT_EQ(std::ranges::count(rig_->Run(seconds(1)), "roll back"), 1);
}

TEST_F(Recovery, AFailedTemplateThatComesStraightBackGetsANewDeadline) {
  Begin("undo");
  bool applied_again = false;
  rig_->on_request = [&] {
    if (rig_->scene.deployment.has_borrowed_fields && !std::exchange(applied_again, true)) {
      rig_->scene.ChangeImage("v2");
    }
  };
  rig_->fault = {"return fields", {kube::ErrorCode::kConflict, "", 409}};
  EXPECT_EQ(std::ranges::count(rig_->Run(seconds(100)), "roll back"), 1);
  EXPECT_FALSE(TimedOut());
}

TEST_F(Recovery, TheTimeoutDoesNotPassToARestoredTemplateWhoseReplicaSetIsNotFound) {
  Begin("undo");
  rig_->undo_brings_image = "v1-with-new-defaults";
  rig_->fault = {"create", {kube::ErrorCode::kForbidden, "house rule", 403}};
  rig_->scene.ChangeImage("v3");
  EXPECT_EQ(std::ranges::count(rig_->Run(seconds(70)), "roll back"), 1);
  EXPECT_FALSE(TimedOut());
}

TEST_F(Recovery, ATemplateThatReturnsBehindALostStatusReplyGetsANewDeadline) {
  Begin("restore");
  rig_->scene.deployment.recreate = true;
  rig_->scene.ChangeImage("v3");
  rig_->Run(seconds(1));

  rig_->scene.ChangeImage("v4");
  rig_->Sync();
  rig_->fault = {"status", {kube::ErrorCode::kUnavailable, "timeout"}, /*applied=*/true};
  rig_->RunOnePass();
  rig_->fault.reset();
  // The cache hears neither of that status nor of this edit.
  rig_->scene.ChangeImage("v3");
  rig_->clock.Advance(seconds(100));
  rig_->RunOnePass();
  EXPECT_EQ(rig_->scene.deployment.status.observed_generation, rig_->scene.deployment.generation);
  EXPECT_FALSE(TimedOut());
}

TEST_F(Recovery, AnUndoThatAdmissionRevertsIsARefusal) {
  Begin("undo");
  rig_->admission_pins_template = true;
  EXPECT_LT(std::ranges::count(rig_->Run(seconds(120)), "roll back"), 20);
  EXPECT_EQ(rig_->ReasonOf(rollout::kStalled), "WriteRefused");
  EXPECT_EQ(std::ranges::count(rig_->events, "DeploymentRollback"), 0);
}

TEST_F(Recovery, KeepsARefusedWriteAsTheCause) {
  Begin("restore");
  rig_->fault = {"create", {kube::ErrorCode::kForbidden, "house rule", 403}};
  rig_->scene.ChangeImage("v3");
  rig_->Run(seconds(65));
  EXPECT_EQ(rig_->ReasonOf(rollout::kLastFailure), "WriteRefused");
  EXPECT_TRUE(MessageOf(rollout::kLastFailure).ends_with("house rule"));
}

TEST_F(Recovery, StoresTheCauseWithThePodsEventsBeforeThePodsGo) {
  Begin("restore");
  rig_->Run(seconds(40));
  rig_->scene.pods[0].unready_since += seconds(40);  // Too young for Stalled at the deadline.
  rig_->pod_events = {
      {.warning = true, .reason = "Unhealthy", .message = "Readiness probe failed"}};
  rig_->on_request = [&] {
    if (Failing().size == 0) {
      EXPECT_EQ(rig_->ReasonOf(rollout::kLastFailure), "NotReady");
    }
  };
  rig_->Run(seconds(25));
  EXPECT_EQ(Failing().size, 0);
  EXPECT_TRUE(MessageOf(rollout::kLastFailure).starts_with(R"(Revision 2 (ReplicaSet "v2"))"));
  EXPECT_NE(MessageOf(rollout::kLastFailure).find("Readiness probe failed"), std::string::npos);
  EXPECT_EQ(std::ranges::count(rig_->events, "NotReady"), 1);
}

TEST_F(Recovery, DoesNotWaitLongForEventsThatNeverCome) {
  Begin("restore");
  rig_->answers_for_events = false;
  rig_->Run(seconds(64));
  EXPECT_EQ(Failing().size, 0);
  EXPECT_EQ(rig_->ReasonOf(rollout::kLastFailure), "NotReady");
}

TEST_F(Recovery, GoesAheadOfOtherWorkUntilItIsDone) {
  Begin("restore");
  rig_->Run(seconds(45));
  EXPECT_GT(rig_->last_report.critical_wake_up, seconds(0));
  rig_->Run(seconds(20));
  EXPECT_EQ(LaneOf(rig_->scene.deployment), kube::workqueue::Lane::kCritical);
  Serve(Failing());
  rig_->Run(seconds(2));
  EXPECT_EQ(LaneOf(rig_->scene.deployment), kube::workqueue::Lane::kBackground);
}

TEST_F(Recovery, TheFailureOutlastsTheUndoAndARestartButNotTheNextRelease) {
  Begin("undo");
  const Lines requests = rig_->Run(seconds(65));
  EXPECT_EQ(std::ranges::count(requests, "roll back"), 1);
  EXPECT_EQ(std::ranges::count(requests, "return fields"), 1);
  Serve(Failing());
  rig_->scene.pods.clear();
  const fixtures::Scene undone = rig_->scene;
  rig_.emplace(undone);
  rig_->Run(seconds(5));
  EXPECT_EQ(rig_->ReasonOf(rollout::kProgressing), rollout::kNewReplicaSetAvailable);
  EXPECT_EQ(rig_->ReasonOf(rollout::kLastFailure), "NotReady");

  rig_->scene.ChangeImage("v3");
  for (int round = 0; round < 6; ++round) {
    rig_->Run(seconds(1));
    for (apps::ReplicaSet& each : rig_->scene.replica_sets) Serve(each);
  }
  EXPECT_EQ(MessageOf(rollout::kLastFailure), "");
}

TEST_F(Recovery, ARestartKeepsTheCauseOfARestore) {
  Begin("restore");
  rig_->Run(seconds(65));
  Serve(Failing());
  rig_->scene.pods.clear();
  rig_->Run(seconds(2));
  const fixtures::Scene restored = rig_->scene;
  rig_.emplace(restored);
  EXPECT_EQ(rig_->Run(seconds(5)), Lines{});
  EXPECT_EQ(rig_->ReasonOf(rollout::kLastFailure), "NotReady");
}

TEST_F(Recovery, AnUpgradeFromTheFirstReleaseLeavesARestoreInPlace) {
  fixtures::Scene scene("v2", 2, 1, 0);
  scene.deployment.annotations.Set(rollout::kOnFailure, "restore");
  scene.Add("v1", 2, 2);
  scene.Add("v2", 0, 0);
  scene.StoreProgressing(rollout::kTimedOut, "v2");
  scene.deployment.status.conditions.push_back({std::string(rollout::kLastGoodRevision), "True",
                                                "RolloutCompleted",
                                                R"(ReplicaSet "v1" is the last good revision.)"});
  rig_.emplace(scene);
  rig_->Run(seconds(700));
  EXPECT_TRUE(TimedOut());
  EXPECT_EQ(Good().generation, 1);
  EXPECT_EQ(Failing().generation, 1);
  EXPECT_EQ(rollout::OwnAnnotation(Good(), rollout::kGoodRevision), "last");
}

}  // namespace
}  // namespace deployment_controller::controller

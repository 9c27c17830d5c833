#include "rollout/revisions/good_revisions.h"

#include <gtest/gtest.h>

#include "rollout/planner/view.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "test/support/fixtures/objects.h"

namespace deployment_controller::rollout {
namespace {

using TroubleKind = apps::Trouble::Kind;

// v1 and then v2 have completed, each with one replica. v2 is the present template.
class GoodRevisionsTest : public testing::Test {
 protected:
  GoodRevisionsTest() {
    scene_.deployment.annotations.Set(kOnFailure, "restore");
    apps::ReplicaSet& first = scene_.Add("v1", 1, 1);
    Record();
    first.size = 0;
    first.status = {.observed_generation = 1};
    scene_.ChangeImage("v2");
    scene_.AddPod(scene_.Add("v2", 1, 1), "v2-a").ready = true;
    Record();
  }

  // Stores the status, as a pass would. Nothing is remembered, as after a restart.
  void Record() {
    apps::DeploymentStatus status = scene_.Status().status;
    RecordGoodRevisions(ViewOf(scene_.Snapshot()), fixtures::kNow, status.conditions);
    scene_.deployment.status = status;
  }

  void Show(bool ready, apps::Trouble trouble) {
    scene_.pods[0].ready = ready;
    scene_.pods[0].trouble = std::make_shared<apps::Trouble>(std::move(trouble));
    scene_.replica_sets[1].status.available = ready ? 1 : 0;
  }

  std::string Last() const {
    const Snapshot snapshot = scene_.Snapshot();
    const apps::ReplicaSet* last = GoodRevisionsOf(ViewOf(snapshot)).last;
    return last != nullptr ? last->id.name : "";
  }

  fixtures::Scene scene_{"v1", 1, 1, 0};
};

TEST_F(GoodRevisionsTest, OneThatCrashesWhenTheTemplateMovesOnGivesWayToThePrevious) {
  Show(/*ready=*/false, {TroubleKind::kCrash});
  EXPECT_EQ(Last(), "v2");
  scene_.ChangeImage("v3");
  EXPECT_EQ(Last(), "v1");
  Record();
  Show(/*ready=*/true, {TroubleKind::kCrash});
  EXPECT_EQ(Last(), "v1");
}

TEST_F(GoodRevisionsTest, TheTroubleIsKnownEvenIfThePodsHaveGoneByThen) {
  Show(/*ready=*/false, {.kind = TroubleKind::kUnready, .unready = {.was_ready = true}});
  Record();
  scene_.pods.clear();
  scene_.replica_sets[1].size = 0;
  scene_.ChangeImage("v3");
  EXPECT_EQ(Last(), "v1");
}

TEST_F(GoodRevisionsTest, ACrashLoopThatIsReadyForAMomentDoesNotServe) {
  Show(/*ready=*/true,
       {.kind = TroubleKind::kCrash, .recovered_at = fixtures::kNow + std::chrono::seconds(10)});
  scene_.deployment.status.conditions.push_back(
      MakeCondition(kStalled, "True", "CrashLoopBackOff",
                    R"(Container "main" of pod "v2-a" keeps crashing)", fixtures::kNow));
  Record();
  scene_.ChangeImage("v3");
  EXPECT_EQ(Last(), "v1");
}

TEST_F(GoodRevisionsTest, OneThatHasRecoveredStays) {
  Show(/*ready=*/false, {TroubleKind::kCrash});
  Record();
  Show(/*ready=*/true, {TroubleKind::kCrash});
  Record();
  scene_.ChangeImage("v3");
  EXPECT_EQ(Last(), "v2");
}

TEST_F(GoodRevisionsTest, OneWhosePodsAreMerelyStartingStays) {
  Show(/*ready=*/false, {TroubleKind::kUnready});
  // After an undo, Stalled is still about the failed revision for a moment.
  scene_.deployment.status.conditions.push_back(MakeCondition(
      kStalled, "True", "NotReady", R"(Pod "failed-a" has not been ready)", fixtures::kNow));
  Record();
  scene_.ChangeImage("v3");
  EXPECT_EQ(Last(), "v2");
}

TEST_F(GoodRevisionsTest, OneThatFailsOnlyAfterTheTemplateHasMovedOnStays) {
  scene_.ChangeImage("v3");
  scene_.Add("v3", 1, 0);
  Record();
  Show(/*ready=*/false, {TroubleKind::kCrash});
  EXPECT_EQ(Last(), "v2");
}

TEST_F(GoodRevisionsTest, TheReplicaSetsCarryBothThroughABackup) {
  const Steps marks = MarkGoodRevisions(ViewOf(scene_.Snapshot()));
  ASSERT_EQ(marks.size(), 2);
  scene_.replica_sets[1].annotations.Merge(std::get<Annotate>(marks[0].action).set);
  scene_.replica_sets[0].annotations.Merge(std::get<Annotate>(marks[1].action).set);
  EXPECT_EQ(scene_.replica_sets[1].annotations.Get(kGoodRevision), "v2/last");
  EXPECT_EQ(scene_.replica_sets[0].annotations.Get(kGoodRevision), "v1/previous");

  scene_.deployment.status = {};
  scene_.ChangeImage("v3");
  // A rollback has copied the annotation here, where it must not count.
  scene_.Add("v3", 1, 0).annotations.Set(kGoodRevision, "v2/last");
  EXPECT_EQ(Last(), "v2");
  scene_.replica_sets[1].owner = kube::api::Uid("another");
  EXPECT_EQ(Last(), "v1");
}

TEST_F(GoodRevisionsTest, TheCleanUpSparesBoth) {
  scene_.deployment.history_limit = 0;
  EXPECT_EQ(scene_.Next(), fixtures::Lines{});
  scene_.deployment.annotations.Set(kOnFailure, "");
  scene_.replica_sets[1].annotations.Set(kOnFailure, "");
  EXPECT_EQ(scene_.Next(), fixtures::Lines{"delete ReplicaSet v1"});
}

TEST(GoodRevisions, ASuccessThatWasLeftInTroubleBeforeAnyPassRecordedItStaysDropped) {
  fixtures::Scene scene("v1", 1, 1, 0);
  apps::ReplicaSet& first = scene.Add("v1", 1, 1);
  scene.StoreProgressing(kNewReplicaSetAvailable, "v1");
  scene.ChangeImage("v2");
  first.status.available = 0;
  scene.AddPod(first, "v1-a").trouble =
      std::make_shared<apps::Trouble>(apps::Trouble{TroubleKind::kCrash});
  scene.hints.good = GoodHistoryOf(ViewOf(scene.Snapshot()));

  first.status.available = 1;
  scene.pods[0].ready = true;
  EXPECT_TRUE(GoodHistoryOf(ViewOf(scene.Snapshot())).last.empty());
}

}  // namespace
}  // namespace deployment_controller::rollout

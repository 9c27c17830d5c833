#include <gtest/gtest.h>

#include "rollout/planner/update_hints.h"
#include "rollout/planner/view.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "test/support/fixtures/objects.h"

namespace deployment_controller::rollout {
namespace {

using fixtures::kNow;
using fixtures::Scene;
using std::chrono::seconds;

std::string NextProgressing(const Scene& scene) {
  const StatusUpdate update = scene.Status();
  const apps::Condition* progressing = FindCondition(update.status.conditions, kProgressing);
  return progressing->reason + ": " + progressing->message;
}

// Lets a pass look at the scene and store its status. Returns when the deadline will have passed.
std::optional<apps::Timestamp> ReportAt(apps::Timestamp now, Scene& scene) {
  Snapshot snapshot = scene.Snapshot();
  UpdateHints(ViewOf(snapshot), /*observing=*/false, now, kube::SteadyTime(now - kNow),
              snapshot.hints);
  scene.hints = snapshot.hints;
  const StatusUpdate update = scene.Status(now);
  scene.deployment.status = update.status;
  return update.recheck_at;
}

// Sets replicas, and lets the only ReplicaSet follow with pods that are not available.
void ScaleTo(int32_t replicas, Scene& scene) {
  apps::ReplicaSet& only = scene.replica_sets.front();
  scene.deployment.replicas = only.size = only.status.replicas = replicas;
  ++scene.deployment.generation;
}

Scene StuckUnderOnFailure() {
  Scene scene("v1", 2, 1, 1);
  scene.deployment.annotations.Set(kOnFailure, "undo");
  scene.Add("v1", 2, 0);
  scene.StoreProgressing(kReplicaSetUpdated, "v1");
  return scene;
}

TEST(OutdatedProgress, IsRestartedWhoeverHasObservedTheNewTemplate) {
  // Another controller stores generation 2, and a status from a backup stores a later one.
  for (const int64_t observed : {2, 100}) {
    Scene scene("v1", 2, 1, 1);
    scene.Add("v1", 2, 2);
    scene.StoreProgressing(kNewReplicaSetAvailable, "v1");
    scene.ChangeImage("v2");
    scene.deployment.status.observed_generation = observed;
    scene.deployment.status.counts.updated = 0;
    EXPECT_EQ(NextProgressing(scene), "ReplicaSetUpdated: Deployment \"web\" is progressing.");
  }
}

TEST(OutdatedProgress, IsAResultThatTheReplicaSetsContradict) {
  for (const auto& [reason, about] :
       {std::pair(kTimedOut, "v1"), std::pair(kNewReplicaSetAvailable, "v2")}) {
    Scene scene("v2", 2, 1, 1);
    scene.Add("v1", 1, 1);
    scene.Add("v2", 2, 0);
    scene.StoreProgressing(reason, about);
    EXPECT_EQ(NextProgressing(scene), "ReplicaSetUpdated: ReplicaSet \"v2\" is progressing.");
  }
}

TEST(OutdatedProgress, IsAnEarlierTemplatesSuccessUnderOnFailure) {
  Scene scene = StuckUnderOnFailure();
  scene.Add("v0", 0, 0);
  scene.StoreProgressing(kNewReplicaSetAvailable, "v0");
  EXPECT_EQ(ReportAt(kNow, scene), kNow + seconds(601));
}

TEST(OutdatedProgress, KeepsTheTimeThatPassedBeforeAScaleToZero) {
  Scene scene = StuckUnderOnFailure();
  EXPECT_EQ(ReportAt(kNow, scene), kNow + seconds(601));
  ScaleTo(0, scene);
  EXPECT_EQ(ReportAt(kNow + seconds(400), scene), std::nullopt);
  ScaleTo(2, scene);
  EXPECT_EQ(ReportAt(kNow + seconds(5000), scene), kNow + seconds(5201));
}

TEST(OutdatedProgress, IsNotExcusedByEveryDrainOfAnAutoscaler) {
  Scene scene = StuckUnderOnFailure();
  scene.deployment.annotations.Set(kPodReplacementPolicy, "TerminationComplete");
  ReportAt(kNow, scene);
  apps::ReplicaSet& only = scene.replica_sets.front();
  only.size = only.status.replicas = 0;
  apps::Pod& draining = scene.AddPod(only, "draining");
  for (const int32_t replicas : {1, 2, 3}) {
    scene.deployment.replicas = replicas;
    draining.grace_ends = kNow + seconds(100 * replicas + 30);
    EXPECT_EQ(ReportAt(kNow + seconds(100 * replicas), scene), kNow + seconds(30 + 601));
  }
}

TEST(OutdatedProgress, GivesATemplateItsWholeDeadlineFromItsFirstStatus) {
  Scene scene("v1", 2, 1, 1);
  scene.deployment.annotations.Set(kOnFailure, "restore");
  scene.deployment.annotations.Set(kPodReplacementPolicy, "TerminationComplete");
  scene.Add("v1", 2, 2);
  scene.StoreProgressing(kNewReplicaSetAvailable, "v1");
  scene.ChangeImage("v2");
  scene.Add("v2", 0, 0);
  scene.deployment.annotations.Set(kRevision, "1");
  const apps::DeploymentStatus earlier = scene.deployment.status;
  ReportAt(kNow, scene);
  scene.deployment.status = earlier;  // The write has failed.

  scene.deployment.replicas = 1;
  ++scene.deployment.generation;
  scene.AddPod(scene.replica_sets.front(), "v1-a").grace_ends = kNow + seconds(700);
  EXPECT_EQ(ReportAt(kNow + seconds(700), scene), kNow + seconds(1301));
}

}  // namespace
}  // namespace deployment_controller::rollout

#include <gtest/gtest.h>

#include "rollout/identity/new_replica_set.h"
#include "rollout/planner/planner.h"
#include "rollout/planner/view.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/status/warnings.h"
#include "test/support/fixtures/objects.h"

namespace deployment_controller::rollout {
namespace {

using fixtures::Lines;
using fixtures::Scene;

template <typename T>
T FirstStep(const Scene& scene) {
  return std::get<T>(scene.Plan().steps.at(0).action);
}

Lines WarningReasons(const Scene& scene) {
  Lines reasons;
  for (const Event& each : StandingWarnings(ViewOf(scene.Snapshot()))) {
    reasons.push_back(each.reason);
  }
  return reasons;
}

TEST(Ownership, AdoptsAfterALiveReadAndReleasesAtOnce) {
  Scene scene("v1", 1, 1, 0);
  scene.Add("stray", 0, 0).labels = {{"app", "other"}};
  EXPECT_EQ(scene.Next(), Lines{"release ReplicaSet stray"});
  scene.Add("foreign", 0, 0).owner = kube::api::Uid("another");
  scene.Add("v1", 1, 1).owner = {};
  EXPECT_EQ(scene.Next(), Lines{"read the Deployment"});
  scene.facts.deployment_is_live = true;
  EXPECT_EQ(scene.Next(), (Lines{"release ReplicaSet stray", "adopt ReplicaSet v1"}));
  scene.deployment.deleting = true;
  EXPECT_EQ(scene.Next(), Lines{});
}

TEST(Naming, FitsTheLimitAndNeverEndsTheCutOnADot) {
  EXPECT_EQ(ReplicaSetName("web", "bcd"), "web-bcd");
  EXPECT_EQ(ReplicaSetName(std::string(253, 'a'), "bcd"), std::string(249, 'a') + "-bcd");
  EXPECT_EQ(ReplicaSetName(std::string(248, 'a') + ".bbbb", "bcd"), std::string(248, 'a') + "-bcd");
}

TEST(Naming, LooksAtATakenNameBeforeCountingACollision) {
  Scene scene("v1", 1, 1, 0);
  const std::string first = FirstStep<Create>(scene).replica_set.name;
  scene.facts.taken_names = {first};
  EXPECT_EQ(scene.Next(), Lines{"read ReplicaSet " + first});

  scene.Add(first, 1, 1).owner = kube::api::Uid("another");
  EXPECT_EQ(FirstStep<Create>(scene).collision_count, 1);
  EXPECT_NE(FirstStep<Create>(scene).replica_set.name, first);

  scene.facts.read_names = {first};
  scene.hints.disowned = first;
  EXPECT_EQ(FirstStep<Create>(scene).replica_set.name, first);
}

TEST(Revisions, AReusedReplicaSetGetsTheNextAndKeepsItsHistory) {
  Scene scene("v1", 1, 1, 0);
  scene.Add("v1", 0, 0).annotations.Set(kRevisionHistory, std::string(1997, '7') + ",8");
  scene.Add("v2", 1, 1);
  scene.Add("garbled", 0, 0).annotations.Set(kRevision, "nine");
  scene.deployment.annotations.Merge({{"note", "x"}, {kSubmittedTemplate, "copied by undo"}});
  apps::StringMap written = FirstStep<Refresh>(scene).annotations;
  EXPECT_TRUE(written.Get(kHistory).ends_with("kind=started revision=3"));
  written.Erase(kHistory);
  EXPECT_EQ(written, (apps::StringMap{{kRevision, "3"}, {kRevisionHistory, "8,1"}, {"note", "x"}}));
  EXPECT_EQ(WarningReasons(scene), Lines{});
}

TEST(Revisions, AnUnparsableOneIsMirroredAndLeftAlone) {
  Scene scene("v1", 1, 1, 0);
  scene.Add("v1", 1, 1).annotations.Set(kRevision, "one");
  scene.deployment.annotations.Set("note", "x");
  EXPECT_EQ(scene.Next(), Lines{});
  EXPECT_EQ(scene.Status().revision, "one");
}

TEST(History, DeletesTheLowestEmptyRevisionsOnceComplete) {
  Scene scene("v5", 1, 1, 0);
  scene.deployment.history_limit = 1;
  scene.Add("v1", 0, 0).annotations.Set(kRevision, "4");
  scene.Add("v2", 0, 0).generation = 2;
  scene.Add("v3", 0, 0);
  scene.Add("v4", 0, 0).annotations.Set(kRevision, "1");
  scene.Add("v5", 1, 1);
  EXPECT_EQ(scene.Next(), Lines{});
  scene.StoreProgressing(kNewReplicaSetAvailable, "v5");
  EXPECT_EQ(scene.Next(), (Lines{"delete ReplicaSet v4", "delete ReplicaSet v3"}));
}

TEST(RollbackAnnotation, IsAnsweredAndRemoved) {
  const struct {
    const char* revision;
    const char* source;
    const char* reason;
  } cases[] = {{"0", "v1", "DeploymentRollback"},
               {"1", "v1", "DeploymentRollback"},
               {"2", "", "DeploymentRollbackTemplateUnchanged"},
               {"7", "", "DeploymentRollbackRevisionNotFound"}};
  for (const auto& c : cases) {
    Scene scene("v2", 1, 1, 0);
    scene.Add("v1", 0, 0);
    scene.Add("v2", 1, 1);
    scene.deployment.annotations.Set(kRollbackTo, c.revision);
    const auto answer = FirstStep<RollBack>(scene);
    EXPECT_EQ(answer.name, c.source);
    EXPECT_EQ(answer.event.reason, c.reason);
    EXPECT_EQ(answer.remove_annotations, Lines{std::string(kRollbackTo)});
  }
}

TEST(Warnings, ASelectorThatPinsTheHashCreatesAndEndsNothing) {
  Scene scene = Scene::Recreating("v2", 1);
  scene.deployment.selector.match_labels.Set(apps::kHashLabel, "abc");
  scene.Add("v1", 1, 1).labels.Set(apps::kHashLabel, "abc");
  EXPECT_EQ(scene.Next(), Lines{});
  EXPECT_EQ(WarningReasons(scene), Lines{"SelectorPinsHash"});
}

TEST(Warnings, AnUndecodableReplicaSetHoldsItsDeployment) {
  Scene scene("v2", 1, 1, 0);
  scene.Add("v1", 1, 1).undecodable = true;
  EXPECT_EQ(scene.Next(), Lines{});
  EXPECT_EQ(WarningReasons(scene), Lines{"Undecodable"});
}

TEST(Warnings, ASpecFieldOfALaterKubernetesIsNotIgnoredInSilence) {
  Scene scene("v1", 1, 1, 0);
  scene.deployment.unknown_field = {"spec", 10};
  EXPECT_EQ(WarningReasons(scene), Lines{"UnknownField"});
  EXPECT_EQ(scene.Next(), Lines{"create at 1"});
}

TEST(Warnings, MistypedAnnotationsListWhatIsValid) {
  const auto warnings = PolicyWarnings(
      {.annotations = {{kOnFailure, "rollback"}, {"deployment-controller.io/x", ""}}}, nullptr);
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_TRUE(warnings[0].message.ends_with("valid values are restore, undo and none"));
  EXPECT_TRUE(warnings[1].message.ends_with(kPodReplacementPolicy));
}

}  // namespace
}  // namespace deployment_controller::rollout

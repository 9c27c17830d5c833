#include <gtest/gtest.h>

#include "explain/explain.h"
#include "explain/explanation.h"
#include "explain/render.h"
#include "rollout/records/conditions.h"
#include "test/support/fixtures/objects.h"
#include "test/support/fixtures/protobuf.h"

namespace deployment_controller::explain {
namespace {

using namespace std::chrono_literals;

snapshot::PodDetails Details(const std::vector<apps::PodEvent>& events = {},
                             const std::string& message = {}) {
  return {[=](const apps::Pod& pod) {
            return std::make_shared<apps::PodEvents>(apps::PodEvents{pod.id.uid, events});
          },
          [=](const apps::Pod&) { return message; }};
}

// The first paragraph.
std::string OpeningOf(const Explanation& explanation) {
  const std::string text = RenderText(explanation, {});
  return text.substr(0, text.find("\n\n"));
}

Explanation ExplainScene(fixtures::Scene& scene, const snapshot::PodDetails& details = Details()) {
  for (const apps::ReplicaSet& each : scene.replica_sets) {
    scene.facts.stored_templates[each.id.name] = fixtures::PodTemplate(each.id.name);
  }
  return Explain(scene.Snapshot(), details, fixtures::kNow);
}

// v1 was good, and v2 has missed its deadline.
fixtures::Scene FailedUnderRestore(int32_t good_size, int32_t failed_size) {
  fixtures::Scene scene("v2", 2, 1, 0);
  scene.deployment.annotations.Set(rollout::kOnFailure, "restore");
  scene.hints.good.last = scene.Add("v1", good_size, good_size).id.uid;
  scene.Add("v2", failed_size, 0);
  scene.StoreProgressing(rollout::kTimedOut, "v2");
  return scene;
}

Explanation Stalled(const std::string& image) {
  fixtures::Scene scene("v2", 2, 1, 0);
  scene.Add("v1", 2, 2);
  scene.AddPod(scene.Add("v2", 1, 0), "v2-a").trouble = std::make_shared<apps::Trouble>(
      apps::Trouble{apps::Trouble::Kind::kImagePull, "main", "not found"});
  scene.StoreProgressing(rollout::kReplicaSetUpdated, "v2");
  scene.facts.stored_templates = {{"v1", fixtures::PodTemplate("app:1")},
                                  {"v2", fixtures::PodTemplate(image)}};
  return Explain(scene.Snapshot(), Details(), fixtures::kNow + std::chrono::seconds(31));
}

TEST(Explain, PutsTheCauseFirst) {
  EXPECT_EQ(RenderText(Stalled("app:2"), {}), R"(default/web stalled: ImagePullBackOff
Container "main" of pod "v2-a" cannot pull its image: not found (1 pod affected)

Waiting for   the pods of ReplicaSet v2 to become available (0 of 1 are)
Progress      ReplicaSetUpdated, deadline in 9m30s
Replicas      2 wanted, 1 updated, 2 available
Surge         3 requested, at most 3 (maxSurge 1)
Availability  2 available, at least 2 (maxUnavailable 0)
Managed by    cannot be told: the Deployment does not record who wrote its status

REVISION     REPLICASET  SIZE  AVAILABLE  IMAGES
2 (current)  v2          1     0          app:2
1            v1          2     2          app:1

Look at the pod:
  kubectl -n default describe pod v2-a
)");
}

TEST(Explain, SaysWhatThePlannerWouldDoNext) {
  fixtures::Scene scene("v1", 2, 1, 0);
  scene.Add("v1", 1, 1);
  scene.facts.stored_templates["v1"] = scene.deployment.pod_template;
  EXPECT_EQ(RenderTable({Explain(scene.Snapshot(), Details(), fixtures::kNow)}, {.colour = true},
                        /*with_namespaces=*/false),
            "NAME  STATE        FOR  UPDATED  AVAILABLE  IMAGES  CAUSE\n"
            "web   \033[33mprogressing\033[0m  -    1/2      1/2        v1      next: scale "
            "ReplicaSet v1 from "
            "1 to 2\n");
}

TEST(Explain, ShowsAPodsWarningsBeforeTheyMakeAStall) {
  fixtures::Scene scene("v1", 1, 1, 0);
  scene.AddPod(scene.Add("v1", 1, 0), "v1-a");
  EXPECT_EQ(OpeningOf(ExplainScene(scene)), "default/web progressing");
  const auto details =
      Details({{.reason = "Scheduled"},
               {.warning = true, .reason = "FailedMount", .message = "no such secret"}});
  EXPECT_EQ(OpeningOf(ExplainScene(scene, details)), R"(default/web progressing
Pod "v1-a" is not ready
  Warning FailedMount: no such secret)");
}

TEST(Explain, TakesTheKubeletsAdviceForNoTrouble) {
  fixtures::Scene scene("v1", 1, 1, 0);
  scene.AddPod(scene.Add("v1", 1, 0), "v1-a");
  const auto details = Details({{.warning = true, .reason = "DNSConfigForming"}});
  EXPECT_EQ(OpeningOf(ExplainScene(scene, details)), "default/web progressing");
}

TEST(Explain, DoesNotRepeatAWarningThatTheStallQuotes) {
  fixtures::Scene scene("v1", 1, 1, 0);
  scene.AddPod(scene.Add("v1", 1, 0), "v1-a").trouble = std::make_shared<apps::Trouble>(
      apps::Trouble{apps::Trouble::Kind::kContainerConfig, "main", "no such secret"});
  const auto details = Details({{.warning = true, .reason = "Failed", .message = "no such secret"},
                                {.warning = true, .reason = "Other", .message = "more"}});
  EXPECT_TRUE(OpeningOf(ExplainScene(scene, details))
                  .ends_with("no such secret (1 pod affected)\n  Warning Other: more"));
}

TEST(Explain, ShowsATerminationMessageApartFromTheStall) {
  fixtures::Scene scene("v1", 1, 1, 0);
  scene.AddPod(scene.Add("v1", 1, 0), "v1-a").trouble = std::make_shared<apps::Trouble>(
      apps::Trouble{apps::Trouble::Kind::kCrash, "main", "exit code 1", /*backing_off=*/true});
  const Explanation explanation = ExplainScene(scene, Details({}, "starting\nbad password\n"));
  EXPECT_TRUE(OpeningOf(explanation)
                  .ends_with("  Termination message: starting\n"
                             "                       bad password"));
  EXPECT_EQ(explanation.stall.value().message.find("password"), std::string::npos);
  EXPECT_EQ(explanation.commands.back().line, "kubectl -n default logs v1-a -c main --previous");
}

TEST(Explain, SaysHowToLeaveARestoredState) {
  fixtures::Scene scene = FailedUnderRestore(2, 0);
  const Explanation explanation = ExplainScene(scene);
  EXPECT_EQ(explanation.commands.front().line, "kubectl -n default rollout restart deployment/web");
  EXPECT_TRUE(RenderText(explanation, {})
                  .ends_with("  kubectl -n default rollout undo deployment/web --to-revision=1\n"));
}

TEST(Explain, PromisesNoRestoreWhereAnotherControllerRunsTheRollout) {
  fixtures::Scene scene = FailedUnderRestore(2, 1);
  EXPECT_EQ(ExplainScene(scene).next.at(0).action, "scale ReplicaSet v2 from 1 to 0");
  scene.deployment.observed_by = "kube-controller-manager";
  const Explanation explanation = ExplainScene(scene);
  EXPECT_TRUE(explanation.next.empty());
  EXPECT_FALSE(explanation.restored);
  EXPECT_NE(explanation.warnings.at(0).find("--mode=manage"), std::string::npos);
}

TEST(Explain, ListsACompleteDeploymentWhileItsLastFailureStands) {
  fixtures::Scene scene("v1", 1, 1, 0);
  scene.Add("v1", 1, 1);
  EXPECT_FALSE(NeedsAttention(ExplainScene(scene)));
  scene.deployment.status.conditions = {
      {std::string(rollout::kLastFailure), "True", "NotReady", "why"}};
  EXPECT_TRUE(NeedsAttention(ExplainScene(scene)));
  EXPECT_EQ(OpeningOf(ExplainScene(scene)),
            "default/web complete, after a failed release\nLast failure: NotReady: why");
}

TEST(Explain, ListsHowLongEachHasBeenStuckWithinTheColumns) {
  const Explanation stalled = Aged(Stalled("app:2"), std::chrono::minutes(2));
  EXPECT_EQ(RenderTable({stalled}, {.columns = 80}, /*with_namespaces=*/true),
            R"(NAMESPACE  NAME  STATE    FOR    UPDATED  AVAILABLE  IMAGES: CAUSE
default    web   stalled  2m31s  1/2      2/2
    app:2: ImagePullBackOff: Container "main" of pod "v2-a" cannot pull its
    image: not found (1 pod affected)
)");
}

TEST(Explain, OneVeryLongNameWidensNoOtherRow) {
  const Explanation ordinary = Stalled("app:2");
  Explanation long_name = ordinary;
  long_name.name = std::string(253, 'x');
  const Style style{.colour = true, .columns = 80};
  const std::string alone = RenderTable({ordinary}, style, /*with_namespaces=*/true);
  const std::string both = RenderTable({ordinary, long_name}, style, /*with_namespaces=*/true);
  EXPECT_TRUE(both.starts_with(alone + "default    " + long_name.name + "  \033[")) << both;
}

TEST(Explain, CountsAStallFromItsCondition) {
  fixtures::Scene scene("v1", 1, 1, 0);
  scene.AddPod(scene.Add("v1", 1, 0), "v1-a").trouble = std::make_shared<apps::Trouble>(
      apps::Trouble{apps::Trouble::Kind::kImagePull, "main", "not found"});
  scene.StoreProgressing(rollout::kNewReplicaSetAvailable, "v1", fixtures::kNow - 90h);
  scene.pods.back().unready_since = fixtures::kNow - 5min;
  EXPECT_EQ(ExplainScene(scene).stuck_for, 5min) << "without a daemon, the pod tells";
  scene.deployment.status.conditions.push_back(rollout::MakeCondition(
      rollout::kStalled, "True", "ImagePullBackOff", "why", fixtures::kNow - 3h));
  EXPECT_EQ(ExplainScene(scene).stuck_for, 3h);
}

TEST(Explain, SuggestsCommandsForTheClusterThatWasAskedAbout) {
  fixtures::Scene scene("v1", 1, 1, 0);
  scene.Add("v1", 1, 1);
  scene.facts.stored_templates["v1"] = scene.deployment.pod_template;
  const Explanation explanation = Explain(scene.Snapshot(), Details(), fixtures::kNow,
                                          {.kubeconfig = "/my files/it's", .context = "prod"});
  EXPECT_EQ(explanation.commands.back().line,
            R"(kubectl -n default --context=prod --kubeconfig='/my files/it'\''s' )"
            "rollout history deployment/web");
}

TEST(Verdict, StaysOpenUntilTheLatestEditIsObserved) {
  fixtures::Scene failed = FailedUnderRestore(2, 0);
  EXPECT_EQ(ExplainScene(failed).verdict.kind, Verdict::Kind::kFailed);
  failed.ChangeImage("v3");
  EXPECT_EQ(ExplainScene(failed).verdict.kind, Verdict::Kind::kOpen);
  EXPECT_EQ(RenderSummary(ExplainScene(failed)),
            "default/web waiting for a controller to observe the latest edit");

  fixtures::Scene complete("v1", 1, 1, 0);
  complete.Add("v1", 1, 1);
  complete.StoreProgressing(rollout::kNewReplicaSetAvailable, "v1");
  EXPECT_EQ(ExplainScene(complete).verdict.kind, Verdict::Kind::kComplete);
  complete.ChangeImage("v2");
  EXPECT_EQ(ExplainScene(complete).verdict.kind, Verdict::Kind::kOpen);
}

TEST(Verdict, TakesAnUndoForAFailureButNotTheReleaseAfterIt) {
  const auto after_an_undo = [](std::string_view image) {
    fixtures::Scene scene(image, 1, 1, 0);
    scene.deployment.annotations.Set(rollout::kOnFailure, "undo");
    scene.Add("v2", 0, 0);
    scene.Add(image, 1, 1);
    scene.StoreProgressing(rollout::kNewReplicaSetAvailable, image);
    apps::Conditions& conditions = scene.deployment.status.conditions;
    conditions.push_back(
        {std::string(rollout::kLastGoodRevision), "True", "", R"(ReplicaSet "v1")"});
    conditions.push_back({std::string(rollout::kLastFailure), "True", "", R"("v2" crashed)"});
    return ExplainScene(scene).verdict;
  };
  EXPECT_EQ(after_an_undo("v1").kind, Verdict::Kind::kFailed);
  EXPECT_EQ(after_an_undo("v1").cause, R"(it was undone. "v2" crashed)");
  EXPECT_EQ(after_an_undo("v3").kind, Verdict::Kind::kComplete);
}

TEST(Explain, LetsNoTextFromTheClusterSteerTheTerminal) {
  const Explanation explanation = Stalled("app\033[2J\xff");
  EXPECT_EQ(RenderText(explanation, {}).find('\033'), std::string::npos);
  EXPECT_NE(RenderJson(explanation).find(R"("app\u001b[2J)"), std::string::npos);
}

}  // namespace
}  // namespace deployment_controller::explain

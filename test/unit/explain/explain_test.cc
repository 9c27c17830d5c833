#include <gtest/gtest.h>

#include "explain/explanation.h"
#include "explain/render.h"
#include "rollout/conditions.h"
#include "test/support/fixtures/objects.h"
#include "test/support/fixtures/protobuf.h"

namespace deployment_controller::explain {
namespace {

Explanation Stalled(const std::string& image) {
  fixtures::Scene scene("v2", 2, 1, 0);
  scene.Add("v1", 2, 2);
  scene.AddPod(scene.Add("v2", 1, 0), "v2-a").trouble = std::make_shared<apps::Trouble>(
      apps::Trouble{apps::Trouble::Kind::kImagePull, "main", "not found"});
  scene.StoreProgressing(rollout::kReplicaSetUpdated, "v2");
  scene.facts.stored_templates = {{"v1", fixtures::PodTemplate("app:1")},
                                  {"v2", fixtures::PodTemplate(image)}};
  return Explain(scene.Snapshot(), fixtures::kNow + std::chrono::seconds(31));
}

TEST(Explain, PutsTheCauseFirst) {
  EXPECT_EQ(RenderText(Stalled("app:2"), /*colour=*/false), R"(default/web stalled: ImagePullBackOff
Container "main" of pod "v2-a" cannot pull its image: not found (1 pod affected)

Waiting for   the pods of ReplicaSet v2 to become available (0 of 1 are)
Progress      ReplicaSetUpdated, deadline in 9m30s
Replicas      2 wanted, 1 updated, 2 available
Surge         3 requested, at most 3 (maxSurge 1)
Availability  2 available, at least 2 (maxUnavailable 0)

REVISION     REPLICASET  SIZE  AVAILABLE  IMAGES
2 (current)  v2          1     0          app:2
1            v1          2     2          app:1
)");
}

TEST(Explain, SaysWhatThePlannerWouldDoNext) {
  fixtures::Scene scene("v1", 2, 1, 0);
  scene.Add("v1", 1, 1);
  scene.facts.stored_templates["v1"] = scene.deployment.pod_template;
  EXPECT_EQ(RenderTable({Explain(scene.Snapshot(), fixtures::kNow)}, /*colour=*/true),
            "NAME  STATE        UPDATED  AVAILABLE  CAUSE\n"
            "web   \033[33mprogressing\033[0m  1/2      1/2        next: scale ReplicaSet v1 from "
            "1 to 2\n");
}

TEST(Explain, LetsNoTextFromTheClusterSteerTheTerminal) {
  const Explanation explanation = Stalled("app\033[2J\xff");
  EXPECT_EQ(RenderText(explanation, /*colour=*/false).find('\033'), std::string::npos);
  EXPECT_NE(RenderJson(explanation).find(R"("app\u001b[2J)"), std::string::npos);
}

}  // namespace
}  // namespace deployment_controller::explain

// What a Deployment can ask for with the annotations under deployment-controller.io/.

#include "test/e2e/daemon/fixture.h"
#include "test/support/cluster/recording.h"

namespace kube::test {
namespace {

class Annotation : public ClusterTest {
 protected:
  void DeployWith(const std::string& key, const std::string& value, int replicas,
                  const std::string& image = "app:1") const {
    Json extra = Json::parse(R"({"spec": {"revisionHistoryLimit": 0, "strategy": {
                                   "rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}}}})");
    extra["metadata"]["annotations"]["deployment-controller.io/" + key] = value;
    tenant.Create("web", replicas, image, extra.dump());
    tenant.AwaitComplete("web");
  }

  // Two bad revisions and a crash of the daemon lie between the last good one and the deadline.
  void FailAcrossARestart(Daemon& daemon) {
    tenant.SetImage("web", kCrashing);
    tenant.AwaitSizes("web", {{"app:1", 2}, {kCrashing, 2}});
    daemon.Kill();
    tenant.SetImage("web", kUnpullable, kShortDeadline);
    failed_generation = Generation();
    StartDaemon();
  }

  int64_t Generation() const { return NumberAt(tenant.Deployment("web"), "/metadata/generation"); }

  int64_t failed_generation = 0;
};

TEST_F(Annotation, RestoreBringsTheGoodRevisionBackAndLeavesTheSpec) {
  Daemon& daemon = StartDaemon();
  DeployWith("on-failure", "restore", 3);
  FailAcrossARestart(daemon);

  tenant.AwaitReason("web", kProgressing, kTimedOut);
  tenant.AwaitSizes("web", {{"app:1", 3}});
  EXPECT_EQ(Generation(), failed_generation);

  tenant.Scale("web", 4);
  tenant.AwaitSizes("web", {{"app:1", 4}});
  tenant.AwaitObserved("web");
  EXPECT_EQ(tenant.Reason("web", kProgressing), kTimedOut);

  tenant.SetImage("web", "app:4", R"({"spec": {"progressDeadlineSeconds": 600}})");
  tenant.AwaitComplete("web");
}

TEST_F(Annotation, UndoReturnsTheSpecToTheGoodRevisionOnce) {
  Daemon& daemon = StartDaemon();
  DeployWith("on-failure", "undo", 3);
  FailAcrossARestart(daemon);

  Await("the undo", [&] { return ImageOf(tenant.Deployment("web")) == "app:1"; });
  tenant.AwaitComplete("web");
  EXPECT_EQ(Generation(), failed_generation + 1);
  EXPECT_EQ(TextAt(tenant.Deployment("web"),
                   "/metadata/annotations/deployment-controller.io~1on-failure"),
            "undo");
}

TEST_F(Annotation, TerminationCompleteCountsTerminatingPodsAgainstTheSurge) {
  StartDaemon();
  DeployWith("pod-replacement-policy", "TerminationComplete", 3, kSlowToStop);
  Recording pods(plane.api(), {kPods, tenant.ns()});
  tenant.SetImage("web", "app:2");
  tenant.AwaitComplete("web");

  for (const std::vector<Json>& state : pods.States()) {
    EXPECT_LE(std::ranges::count_if(state, IsLive), 4);
  }
}

TEST_F(Annotation, AMistypedValueGetsAWarningWithTheValidOnes) {
  StartDaemon();
  DeployWith("on-failure", "panic", 1);
  tenant.AwaitEvent("web", "panic");
  EXPECT_TRUE(Mentions(tenant.Events("web", "panic").front(), "restore"));
}

}  // namespace
}  // namespace kube::test

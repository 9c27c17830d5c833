// The Stalled condition, from what a scheduler, a kubelet and the ReplicaSet controller report.

#include "test/e2e/daemon/fixture.h"
#include "test/support/cluster/recording.h"

namespace kube::test {
namespace {

class Stall : public ClusterTest {
 protected:
  Json PodOf(const std::string& image) const {
    for (const Json& pod : tenant.Pods("web")) {
      if (ImageOf(pod) == image) return pod;
    }
    return nullptr;
  }

  int64_t Restarts() const {
    return NumberAt(PodOf(kCrashing), "/status/containerStatuses/0/restartCount");
  }
};

TEST_F(Stall, APullFailureIsNamedAndClearsWithTheRepair) {
  const Daemon& daemon = StartDaemon();
  Deploy("web", 1);
  EXPECT_EQ(tenant.Reason("web", kStalled), "");

  tenant.SetImage("web", kUnpullable);
  const std::string message = tenant.AwaitReason("web", kStalled, "ImagePullBackOff");
  EXPECT_TRUE(Mentions(message, TextAt(PodOf(kUnpullable), "/metadata/name")));
  EXPECT_TRUE(Mentions(message, "main"));
  EXPECT_EQ(TextAt(ConditionOf(tenant.Deployment("web"), kProgressing), "/status"), "True");
  tenant.AwaitEvent("web", "ImagePullBackOff: ");
  const auto stalled_series = [&] {
    return daemon.Metric("deployment_controller_deployment_stalled", R"(deployment="web")");
  };
  EXPECT_TRUE(Eventually([&] { return stalled_series() == 1; }));

  tenant.SetImage("web", "app:3");
  tenant.AwaitComplete("web");
  tenant.AwaitReason("web", kStalled, "");
  EXPECT_EQ(tenant.Events("web", "ImagePullBackOff: ").size(), 1);
  EXPECT_TRUE(Eventually([&] { return !Mentions(daemon.Get("/metrics").body, R"("web")"); }));
}

TEST_F(Stall, ACrashLoopNeitherFlapsNorCostsAWritePerRestart) {
  StartDaemon();
  tenant.Create("web", 1, kCrashing);
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "CrashLoopBackOff"), "exit code"));

  Recording deployments(plane.api(), {kDeployments, tenant.ns()});
  const int64_t before = Restarts();
  Await(
      "two more restarts", [&] { return Restarts() >= before + 2; }, 3 * kPatience);
  EXPECT_EQ(deployments.States().size(), 1) << Json(deployments.States()).dump(1);
  EXPECT_EQ(tenant.Reason("web", kStalled), "CrashLoopBackOff");
  EXPECT_EQ(tenant.Events("web", "CrashLoopBackOff: ").size(), 1);
}

TEST_F(Stall, QuotesTheScheduler) {
  StartDaemon();
  tenant.Create("web", 1, "app:1",
                R"({"spec": {"template": {"spec": {"nodeSelector": {"disk": "tape"}}}}})");
  tenant.AwaitReason("web", kStalled, "Unschedulable");
  // Until the node has registered, the scheduler has another complaint.
  EXPECT_TRUE(Eventually([&] {
    return Mentions(tenant.AwaitReason("web", kStalled, "Unschedulable"), "affinity/selector");
  }));
}

TEST_F(Stall, QuotesTheAdmissionThatRefusesPods) {
  tenant.Kubectl(
      {"label", "namespace", tenant.ns(), "pod-security.kubernetes.io/enforce=restricted"});
  StartDaemon();
  tenant.Create("web", 1);
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "FailedCreate"), "PodSecurity"));
}

TEST_F(Stall, APodThatNeverEndsIsNamedOnceTheDeadlineHasPassed) {
  StartDaemon();
  Deploy("web", 1, R"({"spec": {"strategy": {"type": "Recreate"}}})");
  // On a node that has no kubelet, nobody finishes a deletion.
  tenant.SetImage("web", "app:2", R"({"spec": {"template": {"spec": {"nodeName": "lost"}}}})");
  Await("a pod on the lost node", [&] { return !PodOf("app:2").is_null(); });

  tenant.SetImage("web", "app:3", kShortDeadline);
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "PodsTerminating"),
                       TextAt(PodOf("app:2"), "/metadata/name")));
  tenant.AwaitReason("web", kProgressing, kTimedOut);
  EXPECT_EQ(tenant.ActiveSizes("web"), Sizes{});
}

}  // namespace
}  // namespace kube::test

// Before, after and beside kube-controller-manager's own Deployment controller.

#include <csignal>

#include "test/e2e/daemon/fixture.h"

namespace kube::test {
namespace {

// Spellings that the server keeps apart, and fields at several depths.
constexpr std::string_view kElaborate = R"({
  "metadata": {"annotations": {"kubernetes.io/change-cause": "first"}},
  "spec": {"template": {"spec": {
    "initContainers": [{"name": "setup", "image": "app:1", "securityContext": {},
                        "resources": {"limits": {"memory": "1048576", "cpu": "0.01"}}}],
    "volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": "1e6"}}],
    "automountServiceAccountToken": false}}}})";

class Handover : public ClusterTest {
 protected:
  void BuildUpHistory() const {
    Deploy("web", 2, kElaborate);
    tenant.SetImage("web", "app:2");
    tenant.AwaitComplete("web");
    tenant.AwaitReason("web", kProgressing, "NewReplicaSetAvailable");
  }

  // Starts the next controller, and sees that it works but leaves "web" and its history alone.
  void ExpectSilentTakeOver(const std::function<void()>& start) {
    const Json deployment = tenant.Deployment("web");
    const std::vector<Json> replica_sets = tenant.ReplicaSets("web");
    start();
    Deploy("later", 1);
    EXPECT_TRUE(Throughout(kQuietPeriod, [&] { return tenant.Deployment("web") == deployment; }));
    EXPECT_EQ(tenant.ReplicaSets("web"), replica_sets);
  }

  void ExpectUndoToReuseHistory() const {
    tenant.Kubectl({"rollout", "undo", "deployment/web"});
    tenant.AwaitComplete("web");
    EXPECT_EQ(tenant.ActiveSizes("web"), (Sizes{{"app:1", 2}}));
    EXPECT_EQ(tenant.ReplicaSets("web").size(), 2);
  }
};

TEST_F(Handover, FromTheBuiltInControllerWritesNothing) {
  Process& built_in = StartBuiltIn();
  BuildUpHistory();
  built_in.Kill();

  ExpectSilentTakeOver([this] { StartDaemon(); });
  for (const std::string& write : WorkloadWrites(account)) EXPECT_FALSE(Mentions(write, "web"));
  ExpectUndoToReuseHistory();
}

TEST_F(Handover, BackToTheBuiltInControllerWritesNothing) {
  Daemon& daemon = StartDaemon();
  BuildUpHistory();
  EXPECT_EQ(daemon.Terminate(), 0);

  ExpectSilentTakeOver([this] { StartBuiltIn(); });
  ExpectUndoToReuseHistory();
}

using Modes = ClusterTest;

TEST_F(Modes, ObserveDiagnosesAndUndoesButRollsNothingItself) {
  Process& built_in = StartBuiltIn();
  const Account observer = CreateDaemonAccount(plane, tenant.ns(), "observe");
  Launch(observer, {"--mode=observe", "--leader-elect=true"}).AwaitReady();
  Deploy("web", 1, R"({"metadata": {"annotations": {
                        "deployment-controller.io/on-failure": "undo"}}})");
  Await("the last good revision", [&] { return !tenant.Reason("web", kLastGoodRevision).empty(); });

  tenant.SetImage("web", kUnpullable);
  tenant.AwaitReason("web", kStalled, "ImagePullBackOff");
  tenant.Edit("web", kShortDeadline);
  Await("the undo", [&] { return ImageOf(tenant.Deployment("web")) == "app:1"; });
  tenant.AwaitComplete("web");

  built_in.Kill();
  const Json observed = At(tenant.Deployment("web"), "/status/observedGeneration");
  tenant.Scale("web", 2);
  EXPECT_TRUE(Throughout(kQuietPeriod, [&] {
    return At(tenant.Deployment("web"), "/status/observedGeneration") == observed;
  }));
  for (const AuditedWrite& write : plane.WritesBy(observer)) {
    EXPECT_FALSE(Mentions(write.resource, "replicasets"));
    EXPECT_NE(write.http_status, 403) << write.verb << " " << write.resource;
  }
}

TEST_F(Modes, ShadowReportsDisagreementAndWritesNothing) {
  constexpr std::string_view kDisagreements = "deployment_controller_shadow_disagreements";
  Process& built_in = StartBuiltIn();
  const Account shadow = CreateDaemonAccount(plane, tenant.ns(), "shadow");
  Daemon& daemon = Launch(shadow, {"--mode=shadow", "--leader-elect=true"});
  daemon.AwaitReady();
  Deploy("settled", 1);

  built_in.Kill();
  tenant.Create("neglected", 1);
  EXPECT_TRUE(Eventually([&] { return daemon.Metric(kDisagreements) == 1; }));
  EXPECT_TRUE(Eventually([&] { return Mentions(daemon.Log(), tenant.ns() + "/neglected"); }));

  StartBuiltIn();
  tenant.AwaitComplete("neglected");
  EXPECT_TRUE(Eventually([&] { return daemon.Metric(kDisagreements) == 0; }));
  EXPECT_EQ(plane.WritesBy(shadow).size(), 0);
}

using Rival = ApiserverTest;

TEST_F(Rival, IsYieldedToUntilItFallsSilent) {
  constexpr std::string_view kYielding = "deployment_controller_other_controller_active";
  Daemon& daemon = StartDaemon();
  ExpectToWork();

  // Frozen, so that the other is certain to win one race.
  daemon.Signal(SIGSTOP);
  Process& built_in = StartBuiltIn();
  ExpectToWork();
  daemon.Signal(SIGCONT);
  Await("the daemon to yield", [&] { return daemon.Metric(kYielding) == 1; });
  const HttpReply readiness = daemon.Get("/readyz");
  EXPECT_EQ(readiness.status, 503);
  EXPECT_TRUE(Mentions(readiness.body, "kube-controller-manager"));
  EXPECT_EQ(daemon.Get("/healthz").status, 200);

  // This round lets a write finish that was already on its way.
  ExpectToWork();
  const std::vector<std::string> writes = WorkloadWrites(account);
  for (int round = 0; round < 3; ++round) ExpectToWork();
  EXPECT_EQ(WorkloadWrites(account), writes);

  built_in.Kill();
  ExpectToWork();
  daemon.AwaitReady();
  EXPECT_EQ(daemon.Metric(kYielding), 0);
}

}  // namespace
}  // namespace kube::test

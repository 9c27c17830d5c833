// What a recovery leaves behind, and which revision it returns to.

#include "test/e2e/daemon/fixture.h"

namespace kube::test {
namespace {

constexpr std::string_view kUsualDeadline = R"({"spec": {"progressDeadlineSeconds": 600}})";

std::string OnFailure(const std::string& action) {
  Json extra;
  extra["metadata"]["annotations"]["deployment-controller.io/on-failure"] = action;
  return extra.dump();
}

// As a backup tool saves an object: without its status, its owners and its identity.
Json BackupOf(const Json& object) {
  Json saved = {{"spec", object.at("spec")}};
  for (const std::string key : {"name", "labels", "annotations"}) {
    saved["metadata"][key] = At(object, "/metadata/" + key);
  }
  return saved;
}

class Recovery : public ClusterTest {
 protected:
  void AwaitLastGood(const std::string& image) const {
    Await(image + " to be the last good revision", [&] {
      const Json deployment = tenant.Deployment("web");
      const std::string message = TextAt(ConditionOf(deployment, kLastGoodRevision), "/message");
      return std::ranges::any_of(tenant.ReplicaSets("web"), [&](const Json& each) {
        return ImageOf(each) == image && Mentions(message, TextAt(each, "/metadata/name"));
      });
    });
  }

  std::string Explanation(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {Daemon::Program(), "explain", "-n", tenant.ns()});
    return OutputOf({.argv = arguments, .env = {{"KUBECONFIG", plane.admin_kubeconfig()}}});
  }

  // The deadline comes before the volume's 30 s are over, so there has been no Stalled to go by.
  void FailAndRecover(const std::string& action) const {
    Deploy("web", 2, OnFailure(action));
    AwaitLastGood("app:1");
    tenant.SetImage("web", kWithoutVolume);
    Await("the pod's Warning", [&] { return Mentions(Explanation({"web"}), "FailedMount"); });
    tenant.Edit("web", kShortDeadline);
    tenant.AwaitSizes("web", {{"app:1", 2}});
    Await("the failed pod to go", [&] { return tenant.Pods("web").size() == 2; });
    tenant.AwaitObserved("web");
  }

  void ExpectTheCauseToBeKept(const Daemon& daemon) const {
    const std::string cause = R"(configmap "settings" not found)";
    const std::string message = tenant.AwaitReason("web", kLastFailure, "VolumeFailed");
    EXPECT_TRUE(Mentions(message, "Revision 2"));
    EXPECT_TRUE(Mentions(message, cause));
    tenant.AwaitEvent("web", message);
    EXPECT_TRUE(Mentions(Explanation({"web"}), cause));
    EXPECT_TRUE(Mentions(Explanation({}), cause));

    const std::string series = R"(deployment_controller_deployment_failed{deployment="web",)"
                               R"(namespace=")" +
                               tenant.ns() + R"(",reason="VolumeFailed"})";
    EXPECT_TRUE(Eventually([&] { return daemon.Series()[series] == 1; }))
        << daemon.Get("/metrics").body;
  }

  void ExpectAFixToClearTheCause(const Daemon& daemon) const {
    tenant.SetImage("web", "app:3", kUsualDeadline);
    tenant.AwaitComplete("web");
    tenant.AwaitReason("web", kLastFailure, "");
    EXPECT_TRUE(
        Eventually([&] { return daemon.Metric("deployment_controller_deployment_failed") == 0; }));
    EXPECT_FALSE(Mentions(Explanation({}), "web"));
  }

  // Applies on the server and without force, as Helm 4 does.
  Outcome Apply(const std::string& image, bool with_sidecar, std::string_view deadline) const {
    Json manifest = Manifest("web", 1, image, OnFailure("undo"));
    manifest.update({{"apiVersion", "apps/v1"}, {"kind", "Deployment"}});
    manifest.merge_patch(Json::parse(deadline));
    if (with_sidecar) {
      manifest["spec"]["template"]["spec"]["containers"].push_back(
          {{"name", "sidecar"}, {"image", "proxy:1"}});
    }
    return RunToEnd(plane.Kubectl({"apply", "--namespace=" + tenant.ns(), "--server-side",
                                   "--field-manager=helm", "--filename",
                                   plane.folder().Write("web.json", manifest.dump())}));
  }

  void ExpectAnApplyToShipTheFixAfterAnUndo() const {
    const auto containers = [&] {
      return At(tenant.Deployment("web"), "/spec/template/spec/containers").size();
    };
    ASSERT_EQ(Apply("app:1", /*with_sidecar=*/true, kUsualDeadline).exit_code, 0);
    AwaitLastGood("app:1");
    ASSERT_EQ(Apply(kUnpullable, /*with_sidecar=*/false, kShortDeadline).exit_code, 0);
    Await("the undo", [&] { return ImageOf(tenant.Deployment("web")) == "app:1"; });
    EXPECT_EQ(containers(), 2);

    // The fields go back with a request of their own, a moment after the undo.
    Outcome fix;
    ASSERT_TRUE(Eventually([&] {
      fix = Apply("app:3", /*with_sidecar=*/false, kUsualDeadline);
      return fix.exit_code == 0;
    })) << fix.err;
    tenant.AwaitComplete("web");
    EXPECT_EQ(tenant.ActiveSizes("web"), (Sizes{{"app:3", 1}}));
    EXPECT_EQ(containers(), 1);
  }
};

TEST_F(Recovery, ARestoreKeepsTheCauseUntilAFixCompletes) {
  Daemon& daemon = StartDaemon();
  FailAndRecover("restore");
  ExpectTheCauseToBeKept(daemon);
  EXPECT_TRUE(Mentions(Explanation({"web"}), "rollout undo deployment/web --to-revision=1"));

  EXPECT_EQ(daemon.Terminate(), 0);
  const Daemon& successor = StartDaemon();
  ExpectTheCauseToBeKept(successor);
  ExpectAFixToClearTheCause(successor);
}

TEST_F(Recovery, AnUndoKeepsTheCauseThroughItsOwnRollout) {
  const Daemon& daemon = StartDaemon();
  FailAndRecover("undo");
  tenant.AwaitReason("web", kProgressing, "NewReplicaSetAvailable");
  ExpectTheCauseToBeKept(daemon);
  ExpectAFixToClearTheCause(daemon);
}

TEST_F(Recovery, AnApplyShipsTheFixAfterAnUndo) {
  StartDaemon();
  ExpectAnApplyToShipTheFixAfterAnUndo();
}

TEST_F(Recovery, AnApplyShipsTheFixAfterAnUndoBesideTheBuiltInController) {
  StartBuiltIn();
  Launch(CreateDaemonAccount(plane, tenant.ns(), "observe"), {"--mode=observe"}).AwaitReady();
  ExpectAnApplyToShipTheFixAfterAnUndo();
}

TEST_F(Recovery, AVersionThatTurnsReadyAndThenCrashesIsNotRestored) {
  StartDaemon();
  Deploy("web", 1, OnFailure("restore"));
  AwaitLastGood("app:1");
  tenant.SetImage("web", "late-crash:1");
  AwaitLastGood("late-crash:1");
  tenant.AwaitReason("web", kStalled, "CrashLoopBackOff");

  tenant.SetImage("web", kUnpullable, kShortDeadline);
  tenant.AwaitSizes("web", {{"app:1", 1}});
}

TEST_F(Recovery, ABackupKeepsTheLastGoodRevision) {
  Daemon& daemon = StartDaemon();
  Deploy("web", 2, OnFailure("restore"));
  AwaitLastGood("app:1");
  // With a second bad revision, the good one is not simply the previous one.
  for (const char* image : {kCrashing, kUnpullable}) {
    tenant.SetImage("web", image);
    tenant.AwaitSizes("web", {{"app:1", 2}, {image, 1}});
    tenant.AwaitObserved("web");
  }
  EXPECT_EQ(daemon.Terminate(), 0);

  const Json deployment = tenant.Deployment("web");
  const std::vector<Json> replica_sets = tenant.ReplicaSets("web");
  tenant.Clear();
  for (const Json& each : replica_sets) {
    plane.api().Create({kReplicaSets, tenant.ns()}, BackupOf(each));
  }
  plane.api().Create({kDeployments, tenant.ns()}, BackupOf(deployment));

  StartDaemon();
  AwaitLastGood("app:1");
  tenant.Edit("web", kShortDeadline);
  tenant.AwaitSizes("web", {{"app:1", 2}});
  EXPECT_EQ(tenant.ReplicaSets("web").size(), replica_sets.size());
}

}  // namespace
}  // namespace kube::test

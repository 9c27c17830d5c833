// What users do every day, mostly through the real kubectl.

#include <set>

#include "test/e2e/daemon/fixture.h"
#include "test/support/cluster/recording.h"

namespace kube::test {
namespace {

class Rollout : public ClusterTest {
 protected:
  std::string Revision(const std::string& name) const {
    return TextAt(tenant.Deployment(name),
                  "/metadata/annotations/deployment.kubernetes.io~1revision");
  }

  std::string RolloutStatus() const {
    return tenant.Kubectl({"rollout", "status", "deployment/web", "--timeout=90s"});
  }
};

TEST_F(Rollout, KubectlCreatesUpdatesAndUndoes) {
  StartDaemon();
  tenant.Kubectl({"create", "deployment", "web", "--image=app:1", "--replicas=2"});
  EXPECT_TRUE(Mentions(RolloutStatus(), "successfully rolled out"));

  tenant.Kubectl({"set", "image", "deployment/web", "app=app:2"});
  RolloutStatus();
  EXPECT_EQ(tenant.ActiveSizes("web"), (Sizes{{"app:2", 2}}));
  EXPECT_EQ(Revision("web"), "2");

  tenant.Kubectl({"rollout", "undo", "deployment/web"});
  RolloutStatus();
  EXPECT_EQ(tenant.ActiveSizes("web"), (Sizes{{"app:1", 2}}));
  EXPECT_EQ(Revision("web"), "3");
  EXPECT_EQ(tenant.ReplicaSets("web").size(), 2);
  tenant.AwaitEvent("web", "ScalingReplicaSet: Scaled down replica set web-");
}

TEST_F(Rollout, APausedDeploymentScalesButDoesNotRoll) {
  StartDaemon();
  Deploy("web", 1);
  tenant.Kubectl({"rollout", "pause", "deployment/web"});
  tenant.SetImage("web", "app:2");
  tenant.Kubectl({"scale", "deployment/web", "--replicas=3"});
  tenant.AwaitSizes("web", {{"app:1", 3}});
  tenant.AwaitReason("web", kProgressing, "DeploymentPaused");
  EXPECT_EQ(tenant.ReplicaSets("web").size(), 1);

  tenant.Kubectl({"rollout", "resume", "deployment/web"});
  RolloutStatus();
  EXPECT_EQ(tenant.ActiveSizes("web"), (Sizes{{"app:2", 3}}));
}

TEST_F(Rollout, StaysWithinSurgeAndAvailability) {
  StartDaemon();
  Deploy("web", 6,
         R"({"spec": {"strategy": {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 1}}}})");
  Recording replica_sets(plane.api(), {kReplicaSets, tenant.ns()});
  tenant.SetImage("web", "app:2");
  tenant.AwaitComplete("web");

  for (const std::vector<Json>& state : replica_sets.States()) {
    int64_t requested = 0;
    int64_t available = 0;
    for (const Json& replica_set : state) {
      const int64_t size = NumberAt(replica_set, "/spec/replicas");
      requested += size;
      available += std::min(size, NumberAt(replica_set, "/status/availableReplicas"));
    }
    EXPECT_LE(requested, 8);
    EXPECT_GE(available, 5);
  }
}

TEST_F(Rollout, RecreateNeverRunsTwoVersionsNorGrowsTheOldOne) {
  StartDaemon();
  Deploy("web", 2, R"({"spec": {"strategy": {"type": "Recreate"}}})");
  Recording pods(plane.api(), {kPods, tenant.ns()});
  tenant.SetImage("web", "app:2", R"({"spec": {"replicas": 4}})");
  tenant.AwaitComplete("web");

  for (const std::vector<Json>& state : pods.States()) {
    Sizes live;
    for (const Json& pod : state) {
      if (IsLive(pod)) ++live[ImageOf(pod)];
    }
    EXPECT_LE(live.size(), 1);
    EXPECT_LE(live["app:1"], 2);
  }
}

TEST_F(Rollout, RecreateGoesOnBesideAnEvictedPod) {
  StartDaemon();
  // No scheduler has this name, so the pods' status is the test's to write.
  tenant.Create("web", 1, "app:1", R"({"spec": {"strategy": {"type": "Recreate"}, "template": {
      "metadata": {"finalizers": ["example.com/hold"]}, "spec": {"schedulerName": "none"}}}})");
  Await("a pod", [&] { return !tenant.Pods("web").empty(); });
  const std::string evicted = TextAt(tenant.Pods("web").front(), "/metadata/name");
  plane.api().MergePatch({kPods, tenant.ns(), evicted, "status"},
                         Json::parse(R"({"status": {"phase": "Failed", "reason": "Evicted"}})"));
  Await("its replacement", [&] { return tenant.Pods("web").size() == 2; });

  tenant.SetImage("web", "app:2");
  tenant.AwaitSizes("web", {});
  EXPECT_TRUE(Throughout(kQuietPeriod, [&] { return tenant.ActiveSizes("web").empty(); }));

  for (const Json& pod : tenant.Pods("web")) {
    const std::string name = TextAt(pod, "/metadata/name");
    if (name == evicted) continue;
    plane.api().MergePatch({kPods, tenant.ns(), name},
                           Json::parse(R"({"metadata": {"finalizers": null}})"));
  }
  tenant.AwaitSizes("web", {{"app:2", 1}});
}

TEST_F(Rollout, AdoptsAMatchingReplicaSetAndReleasesARelabelledOne) {
  StartDaemon();
  plane.api().Create({kReplicaSets, tenant.ns()},
                     Manifest("web", 2, "app:1", R"({"metadata": {"labels": {"app": "web"}}})"));
  Deploy("web", 2);
  const client::Target orphan{kReplicaSets, tenant.ns(), "web"};
  EXPECT_EQ(TextAt(plane.api().Get(orphan), "/metadata/ownerReferences/0/uid"),
            TextAt(tenant.Deployment("web"), "/metadata/uid"));
  EXPECT_EQ(tenant.ReplicaSets("web").size(), 1);

  plane.api().MergePatch(orphan, Json::parse(R"({"metadata": {"labels": {"app": "other"}}})"));
  EXPECT_TRUE(
      Eventually([&] { return At(plane.api().Get(orphan), "/metadata/ownerReferences").empty(); }));
  tenant.AwaitSizes("web", {{"app:1", 2}});
}

TEST_F(Rollout, HonoursTheRollbackAnnotation) {
  StartDaemon();
  Deploy("web", 1);
  tenant.SetImage("web", "app:2");
  tenant.AwaitComplete("web");

  tenant.Kubectl({"annotate", "deployment/web", "deprecated.deployment.rollback.to=1"});
  tenant.AwaitEvent("web", "DeploymentRollback: ");
  tenant.AwaitSizes("web", {{"app:1", 1}});
  EXPECT_FALSE(At(tenant.Deployment("web"), "/metadata/annotations")
                   .contains("deprecated.deployment.rollback.to"));
}

TEST_F(Rollout, KeepsOnlyTheHistoryThatIsAskedFor) {
  StartDaemon();
  Deploy("web", 1, R"({"spec": {"revisionHistoryLimit": 1}})");
  for (const char* image : {"app:2", "app:3"}) {
    tenant.SetImage("web", image);
    tenant.AwaitComplete("web");
  }
  EXPECT_TRUE(Eventually([&] {
    std::set<std::string> images;
    for (const Json& replica_set : tenant.ReplicaSets("web")) images.insert(ImageOf(replica_set));
    return images == std::set<std::string>{"app:2", "app:3"};
  }));
}

TEST_F(Rollout, ARepairNeverInheritsTheVerdictOfTheFailure) {
  StartDaemon();
  Deploy("web", 1);
  tenant.SetImage("web", kUnpullable, kShortDeadline);
  const Outcome status =
      RunToEnd(plane.Kubectl({"rollout", "status", "--namespace", tenant.ns(), "deployment/web"}));
  EXPECT_TRUE(Mentions(status.err, "exceeded its progress deadline"));

  Recording deployments(plane.api(), {kDeployments, tenant.ns()});
  tenant.SetImage("web", "app:3", R"({"spec": {"progressDeadlineSeconds": 600}})");
  tenant.AwaitComplete("web");
  const int64_t repair = NumberAt(tenant.Deployment("web"), "/metadata/generation");
  for (const std::vector<Json>& state : deployments.States()) {
    if (NumberAt(state.front(), "/status/observedGeneration") != repair) continue;
    EXPECT_EQ(TextAt(ConditionOf(state.front(), kProgressing), "/status"), "True");
  }
}

TEST_F(Rollout, ALongNameCutAfterADotStillGetsAReplicaSet) {
  StartDaemon();
  // The cut depends on the length of the hash, so every other character is a dot.
  for (const std::string label : {"odd", "even"}) {
    std::string name = label;
    while (name.size() < 252) name += ".a";
    Json manifest = Manifest(label, 1);
    manifest["metadata"]["name"] = name;
    plane.api().Create({kDeployments, tenant.ns()}, manifest);
    tenant.AwaitSizes(label, {{"app:1", 1}});
  }
}

}  // namespace
}  // namespace kube::test

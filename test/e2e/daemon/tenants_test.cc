// What one tenant brings must neither end the daemon nor hold up the others.

#include <limits>

#include "test/e2e/daemon/fixture.h"

namespace kube::test {
namespace {

using Tenants = ApiserverTest;

TEST_F(Tenants, ADeploymentOfTheLargestSizeArrivesIntact) {
  StartDaemon();
  const std::string value(1400 * 1024, 'x');
  Json manifest = Manifest("large", 1);
  manifest["spec"]["template"]["spec"]["containers"][0]["env"][0] = {{"name", "DATA"},
                                                                     {"value", value}};
  plane.api().Create({kDeployments, tenant.ns()}, manifest);
  tenant.AwaitObserved("large");
  ExpectToWork();

  const std::vector<Json> made = tenant.ReplicaSets("large");
  ASSERT_EQ(made.size(), 1);
  EXPECT_TRUE(TextAt(made[0], "/spec/template/spec/containers/0/env/0/value") == value);
}

TEST_F(Tenants, TheLargestCountsDoNotOverflow) {
  constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
  StartDaemon();
  tenant.Create("vast", kMost, "app:1", R"({"spec": {"strategy": {
      "rollingUpdate": {"maxSurge": "1000%", "maxUnavailable": 0}}}})");
  tenant.AwaitSizes("vast", {{"app:1", kMost}});

  tenant.SetImage("vast", "app:2");
  tenant.AwaitSizes("vast", {{"app:1", kMost}, {"app:2", kMost}});
  tenant.AwaitObserved("vast");
  EXPECT_EQ(NumberAt(tenant.Deployment("vast"), "/status/unavailableReplicas"), kMost);

  tenant.Scale("vast", 0);
  tenant.AwaitSizes("vast", {});
}

TEST_F(Tenants, UnparsableRevisionsStopNoRollout) {
  StartDaemon();
  int count = 0;
  for (const char* revision : {"banana", "", "-1", "9223372036854775807", "99999999999999999999"}) {
    SCOPED_TRACE(revision);
    const std::string name = "web-" + std::to_string(++count);
    tenant.Create(name, 1);
    tenant.AwaitSizes(name, {{"app:1", 1}});
    Json patch;
    for (const std::string key : {"revision", "desired-replicas", "max-replicas"}) {
      patch["metadata"]["annotations"]["deployment.kubernetes.io/" + key] = revision;
    }
    plane.api().MergePatch(
        {kReplicaSets, tenant.ns(), TextAt(tenant.ReplicaSets(name).front(), "/metadata/name")},
        patch);

    tenant.SetImage(name, "app:2");
    tenant.AwaitSizes(name, {{"app:1", 1}, {"app:2", 1}});
    tenant.AwaitObserved(name);
  }
}

TEST_F(Tenants, ASelectorThatPinsTheHashGetsAWarningAndNoReplicaSet) {
  StartDaemon();
  tenant.Create("pinned", 1, "app:1", R"({"spec": {
      "selector": {"matchLabels": {"pod-template-hash": "abc"}},
      "template": {"metadata": {"labels": {"pod-template-hash": "abc"}}}}})");
  tenant.AwaitEvent("pinned", "pod-template-hash");
  ExpectToWork();
  EXPECT_EQ(tenant.ReplicaSets("pinned").size(), 0);
}

TEST_F(Tenants, ANamespaceDoesNotQueueBehindAnothersBacklog) {
  constexpr int kBacklog = 60;
  const Tenant busy(plane, "busy");
  for (int i = 0; i < kBacklog; ++i) busy.Create("web-" + std::to_string(i), 1);
  RequestWork();

  // The canary is both the youngest and the last in the server's order.
  Daemon& daemon = StartDaemon({"--namespace=", "--concurrent-deployment-syncs=1"});
  AwaitWorkDone();
  EXPECT_EQ(daemon.Terminate(), 0);

  int served_earlier = 0;
  for (const AuditedWrite& write : plane.WritesBy(account)) {
    if (write.name.starts_with("canary")) break;
    if (write.verb == "create" && write.resource == "replicasets") ++served_earlier;
  }
  EXPECT_LT(served_earlier, kBacklog / 2);
  busy.Clear();
}

}  // namespace
}  // namespace kube::test

// What one tenant brings must neither end the daemon nor hold up the others.

#include <atomic>
#include <csignal>
#include <limits>

#include "test/e2e/daemon/fixture.h"
#include "test/support/cluster/webhook.h"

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

TEST_F(Tenants, AHangingWebhookDoesNotTakeEveryWorker) {
  constexpr int kWorkers = 3;
  const Tenant hanging(plane, "hanging");
  std::atomic<int> calls = 0;
  std::atomic<bool> released = false;
  const Webhook webhook(plane, hanging.ns(), [&](const Json&) {
    ++calls;
    std::ignore = Eventually([&] { return released.load(); });
    return Webhook::Verdict();
  });
  for (int i = 0; i < 2 * kWorkers; ++i) hanging.Create("web-" + std::to_string(i), 1);
  StartDaemon({"--namespace=", "--concurrent-deployment-syncs=" + std::to_string(kWorkers)});
  Await("workers to hang", [&] { return calls >= kWorkers - 1; });

  ExpectToWork();
  EXPECT_LT(calls, kWorkers) << "the work was done only after a call had timed out";

  released = true;
  for (int i = 0; i < 2 * kWorkers; ++i) {
    hanging.AwaitSizes("web-" + std::to_string(i), {{"app:1", 1}});
  }
  hanging.Clear();
}

TEST_F(Tenants, AForgedObservedGenerationStopsOnlyItsNamespace) {
  const Tenant forger(plane, "forger");
  Daemon& daemon = StartDaemon({"--namespace="});
  forger.Create("web", 1);
  forger.AwaitObserved("web");
  int size = 1;
  const auto forge = [&] {
    forger.Scale("web", ++size);
    Json patch;
    patch["status"]["observedGeneration"] = At(forger.Deployment("web"), "/metadata/generation");
    plane.api().MergePatch({kDeployments, forger.ns(), "web", "status"}, patch);
  };

  // The daemon is frozen, so that the forgery is certain to come first.
  daemon.Signal(SIGSTOP);
  forge();
  daemon.Signal(SIGCONT);
  Await("the daemon to yield",
        [&] { return Mentions(daemon.Get("/readyz").body, "in namespace forger"); });

  // The evidence stays fresh, so a daemon that had stopped everywhere would never do this work.
  RequestWork();
  Await("work in another namespace", [&] {
    forge();
    return !tenant.ActiveSizes("canary").empty();
  });
  EXPECT_NE(forger.ActiveSizes("web"), (Sizes{{"app:1", size}}));

  forger.AwaitSizes("web", {{"app:1", size}});
  daemon.AwaitReady();
  forger.Clear();
}

}  // namespace
}  // namespace kube::test

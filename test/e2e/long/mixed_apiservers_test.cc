// Run by hack/test-upgrade.sh. During an upgrade, a load balancer sends the daemon's requests to
// apiservers of two versions, which may fill different defaults into the same stored template.

#include <gtest/gtest.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "test/support/cluster/daemon.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/fault_proxy.h"
#include "test/support/cluster/tenant.h"

namespace kube::test {
namespace {

constexpr size_t kDeploymentCount = 60;

// With this gate, an apiserver gives each port on the host's network a hostPort.
constexpr const char* kAddsADefault =
    "--feature-gates=DefaultHostNetworkHostPortsInPodTemplates=true";
constexpr const char* kThatDefault = "/spec/template/spec/containers/0/ports/0/hostPort";
constexpr std::string_view kOnTheHostsNetwork = R"({"spec": {"template": {"spec": {
  "hostNetwork": true,
  "containers": [{"name": "main", "image": "app:1", "ports": [{"containerPort": 80}]}]}}}})";

std::string GatedRelease() {
  const char* folder = std::getenv("KUBE_GATED_RELEASE");
  if (folder == nullptr) throw std::runtime_error("KUBE_GATED_RELEASE must name a folder");
  return folder;
}

std::string NameOf(size_t index) { return "web-" + std::to_string(index); }

// No ReplicaSet controller runs, so nothing but the daemon changes a ReplicaSet.
class UpgradeInProgress : public ::testing::Test {
 protected:
  void RestartDaemon(const std::string& server) {
    if (daemon) {
      EXPECT_EQ(daemon->Terminate(), 0);
    }
    daemon = std::make_unique<Daemon>(
        plane, account, std::vector<std::string>{"--leader-elect=false", "--master=" + server});
    daemon->AwaitReady();
    Await("a pass over every Deployment", [&] {
      return daemon->Metric("deployment_controller_reconciles_total") >= Deployments() &&
             daemon->Metric("workqueue_depth") == 0;
    });
  }

  double Deployments() const {
    return static_cast<double>(plane.api().List({kDeployments}).size());
  }
  size_t ReplicaSets() const { return plane.api().List({kReplicaSets}).size(); }

  void AwaitAllObserved() const {
    for (size_t i = 0; i < kDeploymentCount; ++i) tenant.AwaitObserved(NameOf(i));
  }

  ControlPlane plane{GatedRelease()};
  const Tenant tenant{plane, "shop"};
  const Account account = CreateDaemonAccount(plane, "default");
  std::unique_ptr<Daemon> daemon;
};

TEST_F(UpgradeInProgress, CreatesNothingWhileTwoApiserversAnswerInTurn) {
  RestartDaemon(plane.server());
  for (size_t i = 0; i < kDeploymentCount; ++i) {
    tenant.Create(NameOf(i), 2, "app:1", kOnTheHostsNetwork);
  }
  AwaitAllObserved();
  ASSERT_EQ(ReplicaSets(), kDeploymentCount);

  const ExtraApiserver other = plane.AddApiserver(GatedRelease(), {kAddsADefault});
  const client::Target first{kDeployments, tenant.ns(), NameOf(0)};
  ASSERT_EQ(NumberAt(plane.api().Get(first), kThatDefault), 0);
  ASSERT_EQ(NumberAt(other.api.Get(first), kThatDefault), 80);
  const FaultProxy balancer(plane, {plane.port(), other.port});

  int64_t replicas = 2;
  for (int round = 1; round <= 4; ++round) {
    SCOPED_TRACE(testing::Message() << "round " << round);
    RestartDaemon(balancer.url());
    RestartDaemon(balancer.url());
    ASSERT_EQ(ReplicaSets(), kDeploymentCount) << "after restarts";

    // A write through the other apiserver also stores the default.
    Json patch;
    patch["spec"]["replicas"] = ++replicas;
    for (size_t i = 0; i < kDeploymentCount; ++i) {
      const Api& api = (i + round) % 3 == 0 ? other.api : plane.api();
      api.MergePatch({kDeployments, tenant.ns(), NameOf(i)}, patch);
    }
    AwaitAllObserved();
    ASSERT_EQ(ReplicaSets(), kDeploymentCount) << "after a change of replicas";
    for (size_t i = 0; i < kDeploymentCount; ++i) {
      tenant.AwaitSizes(NameOf(i), {{"app:1", replicas}});
    }
  }

  tenant.SetImage(NameOf(0), "app:2");
  // This edit only adds a field, as a default would.
  tenant.Edit(NameOf(1), R"({"spec": {"template": {"spec": {"hostname": "web"}}}})");
  Await("real changes to roll", [&] { return ReplicaSets() == kDeploymentCount + 2; });
}

}  // namespace
}  // namespace kube::test

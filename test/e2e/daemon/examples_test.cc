// The application of deploy/examples, under the shipped roles and the chart's admission policy,
// with a real Traefik and a real Prometheus.

#include <set>

#include "test/e2e/daemon/canary_fixture.h"
#include "test/e2e/daemon/scraper.h"
#include "test/e2e/daemon/traffic_fixture.h"

namespace kube::test {
namespace {

// The policy would refuse the mistakes that other tests make on purpose.
ControlPlane& PlaneWithPolicy() {
  static ControlPlane plane;
  static bool prepared = false;
  if (std::exchange(prepared, true)) return plane;
  plane.StartNode();
  const std::string policy =
      OutputOf({{"helm", "template", SourceFile("deploy/chart"),
                 "--set=mode=manage,image.repository=image,admissionPolicy.enabled=true",
                 "--show-only=templates/admission-policy.yaml"}});
  OutputOf(plane.Kubectl({"apply", "--filename", plane.folder().Write("policy.yaml", policy)}));
  Await("the admission policy", [] {
    const Command mistake = plane.Kubectl(
        {"annotate", "namespace/default", "--dry-run=server", "deployment-controller.io/canery=x"});
    return Mentions(RunToEnd(mistake).err, "is unknown");
  });
  return plane;
}

class Examples : public DaemonTest {
 protected:
  static constexpr const char* kMembers[] = {"storefront", "orders"};

  Examples() : DaemonTest(PlaneWithPolicy()) {}

  void SetCheckout(const std::string& value) const {
    tenant.Kubectl(
        {"patch", "configmap/settings", "--patch", Json{{"data", {{"CHECKOUT", value}}}}.dump()});
  }

  void AwaitBoth(const std::string& reason) const {
    for (const char* name : kMembers) tenant.AwaitReason(name, kCanary, reason);
  }

  void Promote() const {
    OutputOf({{Daemon::Program(), "promote", "group/shop", "--namespace=" + tenant.ns(),
               "--kubeconfig=" + plane.admin_kubeconfig()}});
  }

  // The values of CHECKOUT that a member's pods were given.
  std::set<std::string> Checkouts(const std::string& name) const {
    constexpr api::Resource kSettings{"", "v1", "configmaps", "ConfigMap"};
    std::set<std::string> values;
    for (const Json& pod : tenant.Pods(name)) {
      const std::string source =
          TextAt(pod, name == "orders" ? "/spec/volumes/0/configMap/name"
                                       : "/spec/containers/0/envFrom/0/configMapRef/name");
      values.insert(TextAt(plane.api().Get({kSettings, tenant.ns(), source}), "/data/CHECKOUT"));
    }
    return values;
  }

  void AwaitBothOn(const std::string& checkout) const {
    for (const std::string name : kMembers) {
      Await(name + " on " + checkout,
            [&] { return Checkouts(name) == std::set{checkout} && tenant.Pods(name).size() == 4; });
    }
  }

  // The apiserver sometimes warns about a new Service by itself, when its repair of addresses runs.
  std::string Warnings() const {
    return tenant.Kubectl({"get", "events",
                           "--field-selector=type=Warning,involvedObject.kind!=Service",
                           "--output=jsonpath={.items[*].message}"});
  }
};

TEST_F(Examples, TheShopReleasesGoodSettingsAndTakesBadOnesBack) {
  const TempDir folder;
  const Scraper prometheus(plane.pod_metrics_port());
  Gateway gateway(plane, tenant.ns());
  AddDeployedRoles(plane, account, "config");
  AddDeployedRoles(plane, account, "routes");
  StartDaemon(
      {kShortDrain,
       "--checks-file=" + folder.Write("checks.yaml", ExampleChecks("http.yaml", prometheus))});

  tenant.Kubectl(
      {"label", "namespace", tenant.ns(), "pod-security.kubernetes.io/enforce=restricted"});
  tenant.Kubectl({"apply", "--kustomize", SourceFile("deploy/examples/shop")});
  for (const char* name : kMembers) tenant.AwaitComplete(name);
  Await("the storefront's answer", [&] { return gateway.Ask(1).contains("localhost/web:1"); });
  EXPECT_EQ(Warnings(), "");
  gateway.KeepAsking();

  SetCheckout("express");
  AwaitBoth("Baking");
  Promote();  // The first hold would take five minutes.
  AwaitBoth("AwaitingPromotion");
  Promote();
  for (const char* name : kMembers) tenant.AwaitComplete(name);
  AwaitBothOn("express");
  EXPECT_EQ(Warnings(), "");

  // This word makes a simulated pod report errors to Prometheus.
  SetCheckout("http-errors-50");
  AwaitBoth("Aborted");
  // The Event is written after the condition.
  EXPECT_TRUE(ComesToMention([&] { return Warnings(); }, "error-rate < 1%"));
  AwaitBothOn("express");
  EXPECT_EQ(gateway.AnswersSoFar().size(), 1) << testing::PrintToString(gateway.AnswersSoFar());
}

}  // namespace
}  // namespace kube::test

#include <algorithm>
#include <string>

#include "test/e2e/daemon/traffic_fixture.h"

// Routes as real clusters have them: with policies, shared Services, colleagues and an older role.
namespace kube::test {
namespace {

constexpr api::Resource kTlsPolicies{kGatewayGroup, "v1", "backendtlspolicies", "BackendTLSPolicy"};

class Routes : public Traffic {
 protected:
  void ReleaseToGate(const std::string& plan = "25% manual") {
    DeployRouted(plan, 1);
    ExposeUnderLoad();
    tenant.SetImage("web", "app:2");
    AwaitGate("web", "step 1 of 1", {{"app:1", 4}, {"app:2", 1}});
  }

  // It is for a port that the route does not use, so that Traefik goes on without TLS.
  void CreatePolicy() const {
    plane.api().Create({kTlsPolicies, tenant.ns()}, Json::parse(R"({
        "apiVersion": "gateway.networking.k8s.io/v1", "kind": "BackendTLSPolicy", "metadata": {"name": "guard"},
        "spec": {"targetRefs": [{"group": "", "kind": "Service", "name": "web", "sectionName": "tls"}], "validation": {"hostname": "a"}}})"));
  }

  void Grant(const std::string& name, const std::string& verbs,
             const std::string& resources) const {
    tenant.Kubectl({"create", "role", name, "--verb=" + verbs, "--resource=" + resources});
    tenant.Kubectl({"create", "rolebinding", name, "--role=" + name,
                    "--serviceaccount=" + account.ns + ':' + account.name});
  }

  // The role for routes as it was before policies were copied.
  void GrantOlderRole() {
    gateway.emplace(plane, tenant.ns());
    Grant("routes", "get,list,watch,patch", "httproutes,grpcroutes");
    Grant("services", "get,create,patch,delete", "services");
    Grant("slices", "list", "endpointslices");
  }

  Json Service(const std::string& name = "web") const {
    return plane.api().Get({kServices, tenant.ns(), name});
  }
  std::string Pin() const { return TextAt(Service(), "/spec/selector/pod-template-hash"); }

  void SetTarget(const Json& target) const {
    const Json port = {{"port", 80}, {"targetPort", target}};
    plane.api().MergePatch({kServices, tenant.ns(), "web"},
                           {{"spec", {{"ports", Json::array({port})}}}});
  }
  Json TargetOf(const std::string& service) const {
    return At(Service(service), "/spec/ports/0/targetPort");
  }
  // The target of the Service of the version with this image, or null while there is none.
  Json TargetFor(const std::string& image) const {
    for (const Json& version : plane.api().List({kReplicaSets, tenant.ns()})) {
      for (const Json& service : plane.api().List({kServices, tenant.ns()})) {
        if (ImageOf(version) == image &&
            At(service, "/metadata/name") == At(version, "/metadata/name"))
          return At(service, "/spec/ports/0/targetPort");
      }
    }
    return {};
  }

  void SetPort(const std::string& image, const std::string& name, int number) const {
    Json container =
        At(plane.api().Get({kDeployments, tenant.ns(), "web"}), "/spec/template/spec/containers/0");
    container["image"] = image;
    container["ports"] = Json::array({{{"name", name}, {"containerPort", number}}});
    container["readinessProbe"]["tcpSocket"]["port"] = name;
    Json patch;
    patch["spec"]["template"]["spec"]["containers"] = Json::array({container});
    plane.api().MergePatch({kDeployments, tenant.ns(), "web"}, patch);
  }
  // The pods of "app:2" become stable, with the port "http" at 8080.
  void DeployWithPort(const std::string& plan, const Json& surge, const std::string& route) const {
    DeployRouted(plan, surge, route);
    tenant.Kubectl({"annotate", "deployment/web", "deployment-controller.io/canary-"});
    SetPort("app:2", "http", 8080);
    tenant.AwaitComplete("web");
    tenant.Kubectl({"annotate", "deployment/web", "deployment-controller.io/canary=" + plan});
  }
};

TEST_F(Routes, EditsOfAServiceAndItsPolicyReachTheCopiesInAHold) {
  StartWithRoutes();
  ReleaseToGate();
  const std::string twin = TextAt(Explained(), "/traffic/canaryServices/0");
  for (const char* type : {"NodePort", "ClusterIP"}) {
    plane.api().MergePatch({kServices, tenant.ns(), "web"},
                           {{"spec", {{"type", type}, {"sessionAffinity", "ClientIP"}}}});
    Await(type, [&] { return TextAt(Service(twin), "/spec/type") == type; });
  }
  EXPECT_EQ(TextAt(Service(twin), "/spec/sessionAffinity"), "ClientIP");

  CreatePolicy();
  plane.api().MergePatch({kTlsPolicies, tenant.ns(), "guard"},
                         {{"spec", {{"validation", {{"hostname", "b"}}}}}});
  Await("two copies", [&] {
    return std::ranges::count(
               plane.api().List({kTlsPolicies, tenant.ns()}), "b",
               [](const Json& each) { return TextAt(each, "/spec/validation/hostname"); }) == 3;
  });
  Give({"abort", "web"});
  ExpectNoTraceAndNoFailure();
  EXPECT_EQ(plane.api().List({kTlsPolicies, tenant.ns()}).size(), 1);
}

TEST_F(Routes, AnOlderRoleIsEnoughWhereNoPolicyMustBeCopied) {
  GrantOlderRole();
  StartDaemon({kShortDrain});
  DeployRouted("25% manual", 1);
  CreateRoute(Json::array({RuleFor("web", "/")}));
  tenant.SetImage("web", "app:2");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "InvalidPlan"), "BackendTLSPolicy"));

  Grant("read", "list", "backendtlspolicies");
  AwaitGate("web", "step 1 of 1", {{"app:1", 4}, {"app:2", 1}});
  AwaitShare("app:2", 25);
  CreatePolicy();
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "InvalidPlan"),
                       "refuses to copy BackendTLSPolicy guard"));
  tenant.AwaitSizes("web", {{"app:1", 4}});
  ExpectNoTraceAndNoFailure();
}

TEST_F(Routes, AnotherWorkloadBehindTheServiceGetsItsRequestsBack) {
  StartWithRoutes();
  ReleaseToGate();
  Deploy(
      "spot", 1,
      R"({"spec": {"selector": {"matchLabels": {"app": "web", "pool": "spot"}}, "template": {"metadata": {"labels": {"app": "web", "pool": "spot"}}}}})");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "InvalidPlan"), "Deployment spot"));
  ExpectNoTraceAndNoFailure();
  tenant.Scale("spot", 0);
  AwaitShare("app:2", 25);
}

TEST_F(Routes, ARouteThatWillNotSuitGetsAWarningWhenItIsNamed) {
  StartWithRoutes();
  DeployRouted("25% manual", 1, "service/other");
  tenant.AwaitEvent("web", "the route service/other does not select");
  tenant.Kubectl(
      {"create", "poddisruptionbudget", "web", "--selector=app=web", "--min-available=1"});
  tenant.Kubectl(
      {"annotate", "--overwrite", "deployment/web", "deployment-controller.io/route=service/web"});
  tenant.AwaitEvent("web", "IdlePodsCount: ");
}

TEST_F(Routes, AServiceAloneMakesBlueGreenAndOutlastsAServerSideApply) {
  Daemon& first = StartWithRoutes();
  DeployRouted("preview manual, 100% manual", "100%", "service/web");
  ExposeUnderLoad();
  tenant.SetImage("web", "app:2");
  const Sizes both = {{"app:1", 4}, {"app:2", 4}};
  AwaitGate("web", "step 1 of 2", both);
  EXPECT_FALSE(gateway->AnswersSoFar().contains("app:2"));
  EXPECT_EQ(At(Explained(), "/traffic/route"), "service/web");
  EXPECT_TRUE(Mentions(RunToEnd(Subcommand({"preflight", "--leave"})).err,
                       "Service " + tenant.ns() + "/web has a change of ours"));

  const std::string stable = Pin();
  tenant.Kubectl(
      {"apply", "--server-side", "--filename",
       plane.folder().Write(
           "service.json",
           R"({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"selector": {"app": "web"}}})")});
  tenant.AwaitEvent("web", "RouteReverted: ");
  EXPECT_EQ(Pin(), stable);

  Give({"promote", "web"});
  AwaitShare("app:2", 100);
  first.Kill();
  StartWithRoutes();
  Give({"abort", "web"});
  Await("the switch back", [&] { return Pin() == stable; });
  Await("the end of our Services", [&] {
    return plane.api().List({kServices, tenant.ns()}).size() == 3;
  });
  EXPECT_EQ(At(Service(), "/spec/selector"), (Json{{"app", "web"}}));
  ExpectNoTraceAndNoFailure();
}

TEST_F(Routes, StableServesOnWhenAReleaseChangesTheSelector) {
  StartWithRoutes();
  DeployRouted("25% manual", 1);
  CreateRoute(Json::array({RuleFor("web", "/")}));
  plane.api().MergePatch({kServices, tenant.ns(), "web"},
                         {{"spec", {{"selector", {{"version", "2"}}}}}});
  tenant.Kubectl({"rollout", "pause", "deployment/web"});
  tenant.Edit("web", R"({"spec": {"template": {"metadata": {"labels": {"version": "2"}}}}})");
  tenant.SetImage("web", "app:2");
  tenant.Kubectl({"rollout", "resume", "deployment/web"});
  AwaitShare("app:2", 25);
  gateway->KeepAsking();

  Give({"abort", "web"});
  tenant.AwaitSizes("web", {{"app:1", 4}});
  tenant.AwaitEvent("web", "SelectorChanged: ");
  EXPECT_TRUE(Throughout(kQuietPeriod, [&] { return At(Route(), "/spec") != written; }));
  Give({"retry", "web"});
  Give({"promote", "web"});
  tenant.AwaitComplete("web");
  ExpectNoTraceAndNoFailure();
}

TEST_F(Routes, AServiceThatNoLongerSelectsStableIsPinnedAtAStepByPods) {
  StartWithRoutes();
  DeployRouted("25% manual", 1, "service/web");
  plane.api().MergePatch({kServices, tenant.ns(), "web"},
                         {{"spec", {{"selector", {{"version", "2"}}}}}});
  tenant.Edit("web", R"({"spec": {"template": {"metadata": {"labels": {"version": "2"}}}}})");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "InvalidPlan"), "goes by pods"));
  Await("the pin", [&] { return !Pin().empty(); });
  tenant.Kubectl({"annotate", "deployment/web", "deployment-controller.io/canary-"});
  tenant.AwaitComplete("web");
  EXPECT_EQ(At(Service(), "/spec/selector"), (Json{{"app", "web"}, {"version", "2"}}));
}

TEST_F(Routes, StableServesOnWhenAReleaseRenamesThePort) {
  Daemon& first = StartWithRoutes();
  DeployWithPort("25% manual", 1, "httproute/web");
  CreateRoute(Json::array({RuleFor("web", "/")}));
  SetTarget("web");
  SetPort("app:3", "web", 8080);
  AwaitShare("app:3", 25);
  ASSERT_EQ(TargetFor("app:2"), 8080);
  EXPECT_EQ(TargetFor("app:3"), "web");
  gateway->KeepAsking();

  first.Kill();
  StartWithRoutes();
  Give({"abort", "web"});
  tenant.AwaitSizes("web", {{"app:2", 4}});
  tenant.AwaitEvent("web", "PortMissing: ");
  EXPECT_TRUE(Throughout(
      kQuietPeriod, [&] { return At(Route(), "/spec") != written && TargetFor("app:2") == 8080; }));
  Give({"retry", "web"});
  Give({"promote", "web"});
  tenant.AwaitComplete("web");
  ExpectNoTraceAndNoFailure();
}

TEST_F(Routes, APinFollowsAPortThatMovesBeforeItsServiceDoes) {
  Daemon& first = StartWithRoutes();
  DeployWithPort("preview manual, 100% manual", "100%", "service/web");
  CreateRoute(Json::array({RuleFor("web", "/")}));
  SetTarget(8080);
  SetPort("app:3", "http", 9090);
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "InvalidPlan"), "targets port 8080"));
  SetTarget(9090);
  AwaitGate("web", "step 1 of 2", {{"app:2", 4}, {"app:3", 4}});
  const std::string stable = Pin();
  EXPECT_EQ(TargetOf("web"), 8080);
  EXPECT_EQ(TargetFor("app:3"), 9090);

  Give({"promote", "web"});
  Await("the switch", [&] { return Pin() != stable; });
  EXPECT_EQ(TargetOf("web"), 9090);
  first.Kill();
  StartWithRoutes();
  Give({"abort", "web"});
  tenant.AwaitSizes("web", {{"app:2", 4}});
  EXPECT_TRUE(Throughout(kQuietPeriod, [&] { return Pin() == stable && TargetOf("web") == 8080; }));

  SetTarget(8080);
  SetPort("app:2", "http", 8080);
  Await("the end of our Services", [&] {
    return plane.api().List({kServices, tenant.ns()}).size() == 3;
  });
  EXPECT_EQ(Pin(), "");
  EXPECT_EQ(TargetOf("web"), 8080);
}

TEST_F(Routes, AnExportFromMidPlanIsPutBackWhenItIsAppliedLater) {
  StartWithRoutes();
  ReleaseToGate();
  const Json exported = Route();
  Give({"promote", "web"});
  tenant.AwaitComplete("web");
  ExpectNoTraceAndNoFailure();
  const Json patch = {{"spec", At(exported, "/spec")},
                      {"metadata",
                       {{"labels", At(exported, "/metadata/labels")},
                        {"annotations", At(exported, "/metadata/annotations")}}}};
  tenant.Kubectl({"patch", "httproute/" + TextAt(exported, "/metadata/name"), "--type=merge",
                  "--patch=" + patch.dump()});
  Await("the user's rules", [&] { return At(Route(), "/spec") == written; });
}

}  // namespace

}  // namespace kube::test

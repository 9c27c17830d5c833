// Testers reach the canary by a header, through a real Traefik and under the shipped roles.

#include "test/e2e/daemon/traffic_fixture.h"

namespace kube::test {
namespace {

constexpr const char* kTestersHeader = "x-canary: yes";

class Testers : public Traffic {
 protected:
  void NameTesters(const std::string& value) const {
    tenant.Kubectl(
        {"annotate", "--overwrite", "deployment/web", "deployment-controller.io/testers=" + value});
  }

  void AwaitTestersOn(const std::string& image) const {
    Await("the testers on " + image,
          [&] { return gateway->Ask(20, "/", "front", kTestersHeader)[image] == 20; });
  }
};

TEST_F(Testers, TheyReachEveryStepAndLeaveWithAnAbortAfterACrash) {
  Daemon& first = StartWithRoutes();
  DeployRouted("preview manual, 25% manual", "100%");
  NameTesters(kTestersHeader);
  CreateRoute({RuleFor("web", "/"), RuleFor("other", "/other")});
  AwaitTestersOn("app:1");
  gateway->KeepAsking(kTestersHeader);

  tenant.SetImage("web", "app:2");
  AwaitGate("web", "step 1 of 2", {{"app:1", 4}, {"app:2", 4}});
  AwaitTestersOn("app:2");
  EXPECT_EQ(gateway->Ask(20), (Answers{{"app:1", 20}}));
  EXPECT_FALSE(gateway->Ask(20, "/other", "front", kTestersHeader).contains("app:2"));
  EXPECT_EQ(TextAt(Explained(), "/traffic/testers"), kTestersHeader);

  plane.api().MergePatch({route_kind, tenant.ns(), "web"}, {{"spec", written}});
  tenant.AwaitEvent("web", "RouteReverted: ");
  AwaitGate("web", "step 1 of 2", {{"app:1", 4}, {"app:2", 4}});
  Give({"promote", "web"});
  AwaitGate("web", "step 2 of 2", {{"app:1", 4}, {"app:2", 1}});
  AwaitShare("app:2", 25);
  AwaitTestersOn("app:2");

  first.Kill();
  StartWithRoutes();
  Give({"abort", "web"});
  tenant.AwaitSizes("web", {{"app:1", 4}});
  ExpectNoTraceAndNoFailure();
  AwaitTestersOn("app:1");
}

TEST_F(Testers, AGrpcRouteGetsTheNamespacesTestersUntilTheReleaseCompletes) {
  route_kind = kGrpcRoutes;
  StartWithRoutes();
  tenant.Kubectl({"annotate", "namespace", tenant.ns(),
                  std::string("deployment-controller.io/testers=") + kTestersHeader});
  DeployRouted("25% manual", 1, "grpcroute/web");
  Json rule = RuleFor("web", "/");
  rule.erase("matches");
  CreateRoute(Json::array({rule}));
  tenant.SetImage("web", "app:2");
  AwaitGate("web", "step 1 of 1", {{"app:1", 4}, {"app:2", 1}});
  EXPECT_EQ(TextAt(Route(), "/spec/rules/1/matches/0/headers/0/name"), "x-canary");
  EXPECT_EQ(TextAt(Route(), "/spec/rules/1/backendRefs/1/name"),
            TextAt(Explained(), "/traffic/canaryServices/0"));

  Give({"promote", "web"});
  tenant.AwaitComplete("web");
  ExpectNoTraceAndNoFailure();
}

TEST_F(Testers, WhatCannotWorkIsToldBeforeARelease) {
  StartWithRoutes();
  DeployRouted("25% manual", 1);
  Json rule = RuleFor("web", "/");
  rule["name"] = "guarded";
  CreateRoute(Json::array({rule}));
  const std::string invalid = "InvalidPlan: The canary plan cannot be followed: ";

  NameTesters(kTestersHeader);
  tenant.AwaitEvent("web", invalid + "the route httproute/web calls rule 1");
  NameTesters("x-canary");
  tenant.AwaitEvent("web", invalid + "the testers \"x-canary\" are not one header");
  tenant.Kubectl({"annotate", "deployment/web", "deployment-controller.io/route-"});
  tenant.AwaitEvent("web", invalid + "testers need an HTTPRoute or a GRPCRoute");
  tenant.Kubectl({"annotate", "deployment/web", "deployment-controller.io/canary-"});
  tenant.AwaitEvent("web", "TestersWithoutPlan: ");
  EXPECT_EQ(At(Route(), "/spec"), written);
}

TEST_F(Testers, ANamespacesDefaultDoesNothingWithoutARoute) {
  StartDaemon();
  tenant.Kubectl(
      {"annotate", "namespace", tenant.ns(), "deployment-controller.io/testers=no header"});
  Deploy("web", 4, WithPlan("25% manual"));
  tenant.SetImage("web", "app:2");
  AwaitGate("web", "step 1 of 1", {{"app:1", 3}, {"app:2", 1}});
  EXPECT_TRUE(At(Explained(), "/warnings").empty());
}

}  // namespace
}  // namespace kube::test

#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "test/e2e/daemon/canary_fixture.h"
#include "test/support/cluster/gateway.h"

namespace kube::test {

inline constexpr const char* kShortDrain = "--route-drain-time=1s";

// It has all that the real Gateway API would fill in.
inline Json RuleFor(const std::string& service, const std::string& path, int weight = 1) {
  const Json backend = {
      {"group", ""}, {"kind", "Service"}, {"name", service}, {"port", 80}, {"weight", weight}};
  return {{"matches", Json::array({{{"path", {{"type", "PathPrefix"}, {"value", path}}}}})},
          {"backendRefs", Json::array({backend})}};
}

inline Json ParentRefs(const std::vector<std::string>& names) {
  Json parents = Json::array();
  for (const std::string& name : names) {
    parents.push_back({{"group", kGatewayGroup}, {"kind", "Gateway"}, {"name", name}});
  }
  return parents;
}

class Traffic : public PlanTest {
 protected:
  Daemon& StartWithRoutes() {
    if (!std::exchange(has_role_, true)) AddDeployedRoles(plane, account, "routes");
    return StartDaemon({kShortDrain});
  }

  // The Services "web" and "api" select its pods, and "other" does not.
  void DeployRouted(const std::string& plan, const Json& surge,
                    const std::string& route = "httproute/web") const {
    Json extra;
    extra["metadata"]["annotations"]["deployment-controller.io/route"] = route;
    extra["spec"]["strategy"]["rollingUpdate"] = {{"maxSurge", surge}, {"maxUnavailable", 0}};
    Deploy("web", 4, WithPlan(plan, extra.dump()));
    for (const char* name : {"api", "other", "web"}) {
      const Json spec = {{"selector", {{"app", name == std::string("other") ? "other" : "web"}}},
                         {"ports", Json::array({{{"port", 80}}})}};
      plane.api().Create({kServices, tenant.ns()},
                         {{"metadata", {{"name", name}}}, {"spec", spec}});
    }
  }

  void CreateRoute(const Json& rules, const std::vector<std::string>& parents = {"front"}) {
    if (!gateway) gateway.emplace(plane, tenant.ns());
    written = {{"parentRefs", ParentRefs(parents)}, {"rules", rules}};
    plane.api().Create({route_kind, tenant.ns()},
                       {{"apiVersion", std::string(kGatewayGroup) + "/v1"},
                        {"kind", route_kind.kind},
                        {"metadata", {{"name", "web"}}},
                        {"spec", written}});
  }

  // Gives "web" a route with one rule, and sends requests through it until the test ends.
  void ExposeUnderLoad() {
    CreateRoute(Json::array({RuleFor("web", "/")}));
    AwaitShare("app:1", 100);
    gateway->KeepAsking();
  }

  // Traefik deals requests out in turns, so few are needed to see a share.
  void AwaitShare(const std::string& image, int percent, const std::string& path = "/",
                  const std::string& parent = "front") const {
    Await(std::to_string(percent) + "% of the requests on " + image, [&] {
      const int slack = percent % 100 == 0 ? 0 : 3;
      return std::abs(gateway->Ask(100, path, parent)[image] - percent) <= slack;
    });
  }

  Json Route() const { return plane.api().Get({route_kind, tenant.ns(), "web"}); }

  Json Explained() const {
    return Json::parse(OutputOf({{Daemon::Program(), "explain", "web", "-o", "json", "-n",
                                  tenant.ns(), "--kubeconfig=" + plane.admin_kubeconfig()}}));
  }

  void ExpectNoTraceAndNoFailure() const {
    Await("the end of our record", [&] { return At(Route(), "/metadata/annotations").empty(); });
    EXPECT_EQ(At(Route(), "/spec"), written);
    EXPECT_TRUE(At(Route(), "/metadata/labels").empty());
    EXPECT_EQ(plane.api().List({kServices, tenant.ns()}).size(), 3);
    for (const auto& [answer, count] : gateway->AnswersSoFar()) {
      EXPECT_TRUE(answer.starts_with("app:")) << count << " times " << answer;
    }
  }

  api::Resource route_kind = kHttpRoutes;
  std::optional<Gateway> gateway;
  Json written;  // The route's spec, as its user wrote it.

 private:
  bool has_role_ = false;
};

}  // namespace kube::test

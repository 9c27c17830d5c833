#include "test/simulation/model/testers_rules.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "rollout/records/policy.h"
#include "test/simulation/model/gateway.h"

namespace deployment_controller::simulation {
namespace {

void CheckTestersHaveEndpoints(World& world, const PassView& view, const traffic::Route& route) {
  for (const std::string& twin : TestedIn(route)) {
    world.journal.Require(view.network().FindService(twin) != nullptr && view.EndpointsOf(twin) > 0,
                          "testers are never sent to a version without endpoints", twin);
  }
}

}  // namespace

void CheckTestersWritten(World& world, const PassView& view, const traffic::Route& before,
                         const HttpRouteRecord& route) {
  if (route.object.testers.empty()) return;
  world.journal.Require(view.HasBegun(), "a deleted Deployment has no testers", route);
  if (!view.HasBegun()) return;
  CheckTestersHaveEndpoints(world, view, route.object);
  // It is null where the referee cannot tell which ReplicaSet has the template.
  const ReplicaSetRecord* canary = view.Present();
  for (const std::string& twin : TestedIn(route.object)) {
    world.journal.Require(canary == nullptr || TwinOf(canary->object) == twin,
                          "testers are sent only to the canary", route);
    const auto names_it = [&](const RouteVersion& each) { return each.shares.contains(twin); };
    // Where the user's Service has no endpoints, a share does not wait either.
    world.journal.Require(TestedIn(before).contains(twin) || view.EndpointsOf(kUsersService) == 0 ||
                              std::ranges::all_of(VersionsInUse(world, route), names_it),
                          "a new backend gets no testers for a drain", twin);
  }
}

void CheckTestersHaveLeft(World& world, const std::string& ns, const std::string& twin) {
  for (const HttpRouteRecord& route : world.server.routes.rows) {
    if (route.object.id.ns != ns) continue;
    for (const RouteVersion& each : VersionsInUse(world, route)) {
      world.journal.Require(!each.is_ours || !each.tested.contains(twin),
                            "testers have drained before their version goes", twin);
    }
  }
}

void CheckTestersAreServed(World& world, const PassView& view) {
  for (const traffic::Ptr<traffic::Route>& route : view.network().routes)
    CheckTestersHaveEndpoints(world, view, *route);
}

bool ServesTesters(const traffic::Route& route, const apps::Deployment& deployment,
                   const apps::ReplicaSet& canary) {
  const std::string_view header = deployment.annotations.Find(rollout::kTesters).value_or("none");
  std::vector<std::string> sources;
  for (const traffic::Rule& rule : route.rules) {
    if (header != "none" && rule.backends.front().service == kUsersService)
      sources.push_back(rule.fingerprint);
  }
  return std::ranges::equal(route.testers, sources,
                            [&](const traffic::TestersRule& rule, const std::string& source) {
                              return rule.source == source && rule.header.ToString() == header &&
                                     rule.twin() == TwinOf(canary);
                            });
}

}  // namespace deployment_controller::simulation

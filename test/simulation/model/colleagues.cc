#include "test/simulation/model/colleagues.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "apps/meta.h"
#include "test/simulation/model/gateway.h"

namespace deployment_controller::simulation {
namespace {

constexpr std::string_view kColleague = "colleague";

void AddRoute(World& world, const std::string& ns, const char* name,
              const std::vector<traffic::Rule>& rules) {
  if (world.server.routes.Find(ns, name) != nullptr) return;
  world.server.routes.Add(
      {.object =
           {{.id = {ns, name}, .generation = 1, .rules = rules, .parents = {{"gateway", true, 1}}}},
       .users_rules = rules,
       .versions = {{.generation = 1, .accepted = true}}},
      {kColleague, "creates"});
}

// The edit is made to the route as it is, and also to the manifest.
void EditRules(World& world, HttpRouteRecord& route, std::string_view verb, const auto& edit) {
  std::vector<traffic::Rule> rules = route.object.rules;
  edit(rules);
  edit(route.users_rules);
  CommitRules(world, route, std::move(rules), {kColleague, verb});
}

void AddRule(World& world, HttpRouteRecord& route, const traffic::Rule& rule,
             std::string_view verb) {
  if (std::ranges::count(route.users_rules, rule.fingerprint, &traffic::Rule::fingerprint) > 0)
    return;
  EditRules(world, route, verb, [&](std::vector<traffic::Rule>& rules) { rules.push_back(rule); });
}

// With a weight, it goes into the rule that is not the first, so that the first keeps whole shares.
void AddBackend(World& world, HttpRouteRecord& route) {
  // With testers, a weight would make the plan invalid.
  const bool has_weight = world.random.Percent(50) && !world.has_testers;
  const size_t index = has_weight ? 2 : 0;
  if (route.users_rules[index].backends.size() > 1) return;
  EditRules(world, route, "adds a backend", [&](std::vector<traffic::Rule>& rules) {
    rules[index].backends.push_back({"images", has_weight ? 20 : 0});
  });
}

void CopyRoute(World& world, const HttpRouteRecord& route) {
  if (world.server.routes.Find(route.object.id.ns, "copy") != nullptr) return;
  HttpRouteRecord copy = route;
  copy.object.id.name = "copy";
  for (RouteVersion& version : copy.versions) version.is_ours = false;
  // The copy has served by no earlier version, but the gateway knows the same backends.
  for (RouteVersion& version : copy.versions) {
    for (auto& [twin, share] : version.shares) share = ShareOf(route.shares(), twin);
    version.tested = TestedIn(route.object);
  }
  copy.was_stripped = copy.was_stripped || world.random.Percent(50);
  if (copy.was_stripped) copy.object.records.clear();
  world.server.routes.Add(std::move(copy), {kColleague, "copies"});
}

void MeddleWithRoute(World& world, HttpRouteRecord& route, ServiceRecord* twin) {
  const int roll = world.random.Below(100);
  if (roll < 25) return RevertRoute(world, route.object.id.ns);
  if (roll < 45) {
    route.object.records.clear();
    route.was_stripped = true;
    return CommitRules(world, route, roll < 35 ? route.users_rules : route.object.rules,
                       {kColleague, "strips"},
                       roll < 30 ? std::vector<traffic::TestersRule>() : route.object.testers);
  }
  if (roll < 53) return world.server.routes.Remove(route, {kColleague, "deletes"});
  if (roll < 63) return CopyRoute(world, route);
  if (roll < 75) return AddBackend(world, route);
  if (roll < 83) return AddRule(world, route, {"added", {{kUsersService}}}, "adds a rule");
  if (roll < 92 || twin == nullptr)
    return AddRule(world, route, {"broken", {{"missing"}}}, "adds a broken rule");
  AddRule(world, route, {kTestersRule, {{twin->object.id.name}}}, "adds a rule for testers");
}

void MeddleWithService(World& world, ServiceRecord& users) {
  traffic::Service& service = users.object;
  const int roll = world.random.Below(100);
  if (roll < 30) service.settings += '+';
  if (roll >= 30 && roll < 85) service.selector.Erase(apps::kHashLabel);
  if (roll >= 70) service.records.clear();
  if (roll >= 70 && service.selector.Find(apps::kHashLabel)) users.pin_was_disowned = true;
  world.server.services.Commit(users, {kColleague, "edits"});
}

}  // namespace

void CreateRoutes(World& world, const std::string& ns) {
  for (const auto& [name, app] : {std::pair(kUsersService, "web"), std::pair("images", "images")}) {
    if (world.server.services.Find(ns, name) != nullptr) continue;
    world.server.services.Add({{{.id = {ns, name}, .selector = {{"app", app}}}}},
                              {kColleague, "creates"});
  }
  AddRoute(
      world, ns, kRouteName,
      {{"all", {{kUsersService}}}, {"images", {{"images", 1}}}, {"api", {{kUsersService, 7}}}});
  AddRoute(world, ns, kSecondRoute, {{"all", {{kUsersService}}}});
}

void RevertRoute(World& world, const std::string& ns) {
  HttpRouteRecord* route = world.server.routes.Find(ns, kRouteName);
  if (route == nullptr || route->object.rules == route->users_rules) return;
  CommitRules(world, *route, route->users_rules, {"gitops", "puts back"},
              std::vector<traffic::TestersRule>());
}

void MeddleWithRoutes(World& world, const std::string& ns) {
  std::vector<ServiceRecord*> twins;
  for (ServiceRecord& each : world.server.services.rows) {
    if (each.object.id.ns == ns && !each.owner.empty()) twins.push_back(&each);
  }
  ServiceRecord* twin = twins.empty() ? nullptr : *world.random.Among(twins);
  HttpRouteRecord* route = world.server.routes.Find(ns, kRouteName);
  const int roll = world.random.Below(100);
  if (route == nullptr) return CreateRoutes(world, ns);
  if (roll < 70) return MeddleWithRoute(world, *route, twin);
  if (roll < 88 || twin == nullptr)
    return MeddleWithService(world, *world.server.services.Find(ns, kUsersService));
  world.server.services.Remove(*twin, {kColleague, "deletes"});
}

}  // namespace deployment_controller::simulation

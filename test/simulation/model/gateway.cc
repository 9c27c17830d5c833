#include "test/simulation/model/gateway.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

namespace deployment_controller::simulation {
namespace {

kube::SteadyTime AfterALag(World& world) {
  return world.clock.Steady() + std::chrono::milliseconds(world.random.OneOf({0, 0, 200, 700}));
}

bool NamesMissingService(World& world, const traffic::Route& route) {
  return std::ranges::any_of(route.rules, [&](const traffic::Rule& rule) {
    return std::ranges::any_of(rule.backends, [&](const traffic::Backend& each) {
      return world.server.services.Find(route.id.ns, each.service) == nullptr;
    });
  });
}

void RunGateway(World& world, HttpRouteRecord& route) {
  const kube::SteadyTime now = world.clock.Steady();
  traffic::ParentReport& report = route.object.parents.front();
  const std::string unresolved =
      NamesMissingService(world, route.object) ? "a backend is missing" : "";
  bool has_news = std::exchange(report.unresolved, unresolved) != unresolved;
  for (RouteVersion& version : route.versions) {
    if (version.accepted) continue;
    if (version.accept_at > now) break;
    version.accepted = has_news = true;
    version.accept_at = now;
    report.generation = version.generation;
  }
  if (has_news) world.server.routes.Commit(route, {"gateway", "accepts"});
}

// The pods are named as real ones are: after their ReplicaSet, with five more characters.
std::map<std::string, bool> ReadyPodsOf(World& world, const traffic::Service& service) {
  std::map<std::string, bool> pods;
  for (const ReplicaSetRecord& owner : world.server.replica_sets.rows) {
    if (owner.object.id.ns != service.id.ns || !service.selector.Minus(owner.object.labels).empty())
      continue;
    for (const PodRecord& pod : world.server.pods.rows) {
      if (pod.object.owner != owner.object.id.uid || !pod.Running() || !pod.object.ready) continue;
      const std::string serial =
          "0000" + pod.object.id.name.substr(pod.object.id.name.find('-') + 1);
      pods[owner.object.id.name + '-' + serial.substr(serial.size() - 5)] = true;
    }
  }
  return pods;
}

void SyncEndpoints(World& world, const traffic::Service& service) {
  Table<SliceRecord>& slices = world.server.slices;
  SliceRecord* slice = slices.Find(service.id.ns, service.id.name);
  if (slice == nullptr)
    slice = &slices.Add({{{.id = {service.id.ns, service.id.name}, .service = service.id.name}}},
                        {"endpoints", "creates"});
  std::map<std::string, bool> pods = ReadyPodsOf(world, service);
  if (pods == slice->object.pods) return slice->sync_at.reset();
  if (!slice->sync_at) slice->sync_at = AfterALag(world);
  if (slice->sync_at > world.clock.Steady()) return;
  slice->sync_at.reset();
  slice->object.pods = std::move(pods);
  slices.Commit(*slice, {"endpoints", "reports"});
}

}  // namespace

void CommitRules(World& world, HttpRouteRecord& route, std::vector<traffic::Rule> rules,
                 const Change& change,
                 const std::optional<std::vector<traffic::TestersRule>>& testers) {
  if (rules != route.object.rules || (testers && *testers != route.object.testers)) {
    if (testers) route.object.testers = *testers;
    route.object.rules = std::move(rules);
    route.versions.push_back({++route.object.generation, SharesIn(route.object), AfterALag(world),
                              false, change.actor == "controller", TestedIn(route.object)});
  }
  world.server.routes.Commit(route, change);
}

bool RunNetwork(World& world) {
  ApiServer& server = world.server;
  const uint64_t before = server.version();
  for (HttpRouteRecord& route : server.routes.rows) RunGateway(world, route);
  for (const ServiceRecord& service : server.services.rows) {
    if (service.object.id.name == kUsersService || IsTwin(service.object.id.name))
      SyncEndpoints(world, service.object);
  }
  const auto orphan = std::ranges::find_if(server.slices.rows, [&](const SliceRecord& each) {
    return server.services.Find(each.object.id.ns, each.object.service) == nullptr;
  });
  if (orphan != server.slices.rows.end()) server.slices.Remove(*orphan, {"collector", "deletes"});
  return server.version() != before;
}

std::optional<kube::SteadyTime> NextNetworkMove(const World& world) {
  std::optional<kube::SteadyTime> next;
  for (const HttpRouteRecord& route : world.server.routes.rows) {
    const auto pending = std::ranges::find(route.versions, false, &RouteVersion::accepted);
    if (pending != route.versions.end()) next = Earlier(next, pending->accept_at);
  }
  for (const SliceRecord& slice : world.server.slices.rows) next = Earlier(next, slice.sync_at);
  return next;
}

std::span<const RouteVersion> VersionsInUse(const World& world, const HttpRouteRecord& route) {
  std::span<const RouteVersion> in_use = route.versions;
  const auto has_drained = [&](const RouteVersion& version) {
    return version.accepted && version.accept_at + world.drain_time <= world.clock.Steady();
  };
  while (in_use.size() > 1 && has_drained(in_use[1])) in_use = in_use.subspan(1);
  return in_use;
}

}  // namespace deployment_controller::simulation

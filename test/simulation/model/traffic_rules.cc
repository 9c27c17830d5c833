#include "test/simulation/model/traffic_rules.h"

#include <algorithm>
#include <utility>

#include <cstdlib>
#include "apps/meta.h"
#include "test/simulation/model/gateway.h"
#include "test/simulation/model/plans.h"
#include "test/simulation/model/testers_rules.h"

namespace deployment_controller::simulation {
namespace {

constexpr std::string_view kPreviewIsDark =
    "a preview gets no request from callers inside the cluster";
constexpr std::string_view kStepsShare = "the canary never gets more than its step's share";

// Whether `pods` are enough of `all` for the share, which may have been rounded up.
bool Carry(int64_t pods, int64_t all, int32_t share) {
  return share == 0 || pods >= all || pods * 1000 > (share - 1) * all;
}

bool IsForOurPods(const traffic::Backend& backend) {
  return backend.service == kUsersService || IsTwin(backend.service);
}

std::string_view HashOf(const apps::ReplicaSet& version) {
  return version.labels.Get(apps::kHashLabel);
}

}  // namespace

std::vector<const ReplicaSetRecord*> TrafficRules::Versions() const {
  std::vector<const ReplicaSetRecord*> versions;
  for (const ShownReplicaSet& shown : view_.replica_sets()) {
    if (const ReplicaSetRecord* record = world_.server.replica_sets.Find(shown.uid))
      versions.push_back(record);
  }
  return versions;
}

int64_t TrafficRules::PodsOfAll() const {
  int64_t pods = 0;
  for (const ShownReplicaSet& each : view_.replica_sets()) pods += each.Lasting();
  return pods;
}

// Of every route's versions that may be in use, those that the controller can know of.
std::vector<Shares> TrafficRules::SharesInUse(const std::string& ns) const {
  std::vector<Shares> in_use;
  for (const HttpRouteRecord& route : world_.server.routes.rows) {
    if (route.object.id.ns != ns) continue;
    const traffic::Route* shown = view_.RouteNamed(route.object.id.name);
    for (const RouteVersion& each : VersionsInUse(world_, route)) {
      const bool is_shown = shown != nullptr && shown->id.uid == route.object.id.uid &&
                            shown->generation == each.generation;
      if (each.is_ours || is_shown) in_use.push_back(each.shares);
    }
  }
  return in_use;
}

void TrafficRules::RulesWritten(const traffic::Route& before, const HttpRouteRecord& route) {
  for (size_t index = 0; index < before.rules.size(); ++index)
    CheckOthersStay(before.rules[index], route.object.rules.at(index));
  CheckTestersWritten(world_, view_, before, route);
  // After its deletion, a Deployment's pods are nobody's to count.
  if (!view_.HasBegun()) return;
  for (const ReplicaSetRecord* side : Versions()) {
    CheckGain(route, SharesIn(before), *side);
    CheckGate(route, SharesIn(before), *side);
  }
}

void TrafficRules::CheckOthersStay(const traffic::Rule& before, const traffic::Rule& after) {
  const auto parts = [](const traffic::Rule& rule) {
    std::pair<std::vector<traffic::Backend>, int64_t> others_and_our_weight;
    for (const traffic::Backend& each : rule.backends) {
      if (IsForOurPods(each) && rule.fingerprint != kTestersRule) {
        others_and_our_weight.second += each.weight.value_or(1);
      } else {
        others_and_our_weight.first.push_back(each);
      }
    }
    return others_and_our_weight;
  };
  const auto [others, weight] = parts(after);
  journal_.Require(others == parts(before).first, "whatever else is in a rule stays");
  const bool shares_rule =
      std::ranges::any_of(others, [](const auto& each) { return each.weight != 0; });
  journal_.Require(!shares_rule || std::abs(weight - parts(before).second) <= weight / 999,
                   "other backends keep their requests");
  journal_.Require(weight == 0 || std::ranges::count(after.backends, kUsersService,
                                                     &traffic::Backend::service) == 1,
                   "the user's Service stays in the rule");
  for (const traffic::Backend& each : after.backends)
    journal_.Require(each.weight.value_or(1) <= 999, "no weight is above 999");
}

void TrafficRules::CheckGain(const HttpRouteRecord& route, const Shares& before,
                             const ReplicaSetRecord& side) {
  const std::string twin = TwinOf(side.object);
  const int32_t share = ShareOf(route.shares(), twin);
  if (share <= ShareOf(before, twin) || view_.EndpointsOf(kUsersService) == 0) return;
  if (ShareOf(before, twin) == 0) {
    journal_.Require(view_.EndpointsOf(twin) > 0, "no share goes to a side without ready endpoints",
                     twin);
    const auto names_it = [&](const RouteVersion& each) { return each.shares.contains(twin); };
    journal_.Require(std::ranges::all_of(VersionsInUse(world_, route), names_it),
                     "a new backend gets no requests for a drain", twin);
  }
  // Through the user's Service, the sides have had no shares that could be raised.
  if (ShareByPods(before) > 0 || !view_.PinnedHash().empty()) return;
  const int64_t all = std::min<int64_t>(PodsOfAll(), view_.deployment().replicas);
  const int32_t pods = view_.LastingOf(side.object.id.name);
  const bool has_beside = std::ranges::count_if(view_.replica_sets(), [](const auto& each) {
                            return each.Lasting() > 0;
                          }) > 2;
  journal_.Require(Carry(pods, all, share) || has_beside,
                   "no side's share is raised above its available pods", twin);
  journal_.Require(!side.account.IsHeldBack() || Carry(view_.EndpointsOf(twin), all, share) ||
                       view_.EndpointsOf(twin) >= pods,
                   "no share goes to a side without ready endpoints", twin, " has too few");
}

// Through the user's Service, its pods get their part of the requests.
void TrafficRules::CheckGate(const HttpRouteRecord& route, const Shares& before,
                             const ReplicaSetRecord& side) {
  const Account& account = side.account;
  if (!account.IsHeldBack() || !ledger_.StableSurelyServes(account)) return;
  const std::string twin = TwinOf(side.object);
  const int64_t pods = view_.PinnedHash().empty() ? view_.LastingOf(side.object.id.name) : 0;
  const int64_t beside = ledger_.StableOf(account)->Lasting();
  const auto share_in = [&](const Shares& shares) {
    return ShareOf(shares, twin) + ShareByPods(shares) * pods / (pods + beside);
  };
  int64_t had = share_in(before);
  // Another route may have more, as after a revert, and then both get the same.
  for (const traffic::Ptr<traffic::Route>& each : view_.network().routes) {
    if (view_.plan() && view_.plan()->Names(each->id.name))
      had = std::max(had, share_in(SharesIn(*each)));
  }
  const bool may_gain = side.StandsFor(view_.meaning()) && !account.aborted;
  if (ShareOf(route.shares(), twin) > had + 1) {
    journal_.Require(
        may_gain && ShareOf(route.shares(), twin) <= ledger_.LargestShare(account.step),
        kStepsShare, route);
  }
  const ReplicaSetRecord* stored = world_.server.replica_sets.Find(account.stable);
  if (stored == nullptr) return;  // Stable has just been deleted.
  // A colleague may have deleted a Service, and only the user's is then left to take the requests.
  const std::string stable = TwinOf(stored->object);
  const bool lacks_backend = view_.EndpointsOf(stable) == 0 ||
                             view_.network().FindService(stable) == nullptr ||
                             view_.network().FindService(twin) == nullptr;
  journal_.Require(!account.aborted || lacks_backend || share_in(route.shares()) <= had + 2,
                   "an abort never raises the canary's share", route);
}

void TrafficRules::SelectorWritten(const traffic::Service& before, ServiceRecord& service) {
  const std::string_view was = before.selector.Get(apps::kHashLabel);
  const std::string_view is = service.object.selector.Get(apps::kHashLabel);
  if (!was.empty())
    service.pinned_until[std::string(was)] = world_.clock.Steady() + world_.drain_time;
  if (!view_.HasBegun() || view_.deployment().deleting) return;
  for (const ReplicaSetRecord* side : Versions()) {
    const Account& account = side->account;
    const int32_t pods = view_.LastingOf(side->object.id.name);
    if (HashOf(side->object) == is) {
      journal_.Require(pods > 0 || PodsOfAll() == 0,
                       "a selector is never pinned to a version without ready pods", *side);
      journal_.Require(
          !account.IsHeldBack() || (!account.aborted && ledger_.LargestShare(account.step) == 1000),
          kStepsShare, service);
    } else if (is.empty() && HashOf(side->object) != was && account.IsHeldBack() &&
               account.announced && ledger_.StableSurelyServes(account) && view_.plan()) {
      journal_.Require(pods <= (account.aborted ? 0 : ledger_.MostPodsInUse(account.step)),
                       kPreviewIsDark, *side);
    }
  }
}

void TrafficRules::Grown(const ReplicaSetRecord& grown, int32_t from) {
  const Account& account = grown.account;
  const std::optional<Plan>& plan = view_.plan();
  if (!account.IsHeldBack() || !plan || !grown.StandsFor(view_.meaning()) ||
      !ledger_.StableSurelyServes(account))
    return;
  if (grown.object.size > ledger_.MostPodsInUse(account.step))
    journal_.Require(!view_.PinnedHash().empty(), kPreviewIsDark, grown);
  // Through the user's Service, a canary's first pod would get requests by the count of pods.
  if (from > 0 || !plan->Names(kRouteName)) return;
  const HttpRouteRecord* route = world_.server.routes.Find(grown.object.id.ns, kRouteName);
  const traffic::Route* shown = view_.RouteNamed(kRouteName);
  if (route == nullptr || shown == nullptr || shown->id.uid != route->object.id.uid) return;
  const auto goes_by_pods = [&](const RouteVersion& each) {
    return (each.is_ours || each.generation == shown->generation) && ShareByPods(each.shares) > 0;
  };
  journal_.Require(std::ranges::none_of(VersionsInUse(world_, *route), goes_by_pods),
                   "the route is pinned and drained before the first canary pod", grown);
}

void TrafficRules::Shrunk(const apps::ReplicaSet& shrunk, int32_t from) {
  const ShownReplicaSet* shown = view_.Named(shrunk.id.name);
  if (!world_.has_routes || shown == nullptr || std::min(shown->available, from) <= shrunk.size)
    return;
  const int32_t replicas = view_.deployment().replicas;
  if (shrunk.size == 0 && replicas > 0) CheckTestersHaveLeft(world_, shrunk.id.ns, TwinOf(shrunk));
  for (const Shares& each : SharesInUse(shrunk.id.ns)) {
    journal_.Require(Carry(shrunk.size, replicas, ShareOf(each, TwinOf(shrunk))),
                     "no side shrinks before its drain", shrunk.id.name);
  }
  const ServiceRecord* users = world_.server.services.Find(shrunk.id.ns, kUsersService);
  if (users == nullptr) return;
  const auto lifted = users->pinned_until.find(std::string(HashOf(shrunk)));
  const bool is_pinned =
      users->object.selector.Get(apps::kHashLabel) == HashOf(shrunk) ||
      (lifted != users->pinned_until.end() && lifted->second > world_.clock.Steady());
  journal_.Require(!is_pinned || shrunk.size >= replicas,
                   "no version shrinks while callers reach it alone", shrunk.id.name);
}

void TrafficRules::Deleting(const ServiceRecord& doomed) {
  journal_.Require(!doomed.owner.empty(), "the user's Services are left alone", doomed);
  CheckTestersHaveLeft(world_, doomed.object.id.ns, doomed.object.id.name);
  for (const Shares& each : SharesInUse(doomed.object.id.ns)) {
    journal_.Require(ShareOf(each, doomed.object.id.name) == 0, "no Service goes before its drain",
                     doomed);
  }
}

void TrafficRules::ThoroughPassEnded() {
  const apps::Deployment& deployment = view_.deployment();
  if (deployment.deleting) return;
  CheckTestersAreServed(world_, view_);
  for (const ReplicaSetRecord* side : Versions()) {
    if (view_.LastingOf(side->object.id.name) > 0 || PodsOfAll() == 0) continue;
    journal_.Require(view_.PinnedHash() != HashOf(side->object),
                     "a pin that selects no ready pod is never kept", *side);
    for (const traffic::Ptr<traffic::Route>& route : view_.network().routes) {
      journal_.Require(ShareOf(SharesIn(*route), TwinOf(side->object)) == 0,
                       "no Service without pods keeps its requests", *side);
    }
  }
  for (const traffic::Ptr<traffic::Route>& route : view_.network().routes) {
    // A stalled watch may show a route that the controller has seen gone in a list. No request
    // takes a deleted route.
    if (world_.server.routes.Find(route->id.uid) == nullptr) continue;
    for (const auto& [twin, share] : SharesIn(*route)) {
      journal_.Require(share == 0 || view_.network().FindService(twin) != nullptr,
                       "no missing Service keeps its requests", twin);
    }
  }

  const Announcement said = AnnouncementOf(deployment);
  const ReplicaSetRecord* canary = view_.Present();
  const Plan plan = view_.plan().value_or(Plan());
  if (canary == nullptr || said.revision != canary->revision() || !said.IsHold() ||
      deployment.paused || deployment.replicas == 0 || said.step > std::ssize(plan.steps) ||
      said.step < 1 || !ledger_.StableSurelyServes(canary->account)) {
    return;
  }
  const traffic::Route* route = view_.RouteNamed(kRouteName);
  journal_.Require(
      !plan.Names(kRouteName) || (route != nullptr && ShareByPods(SharesIn(*route)) == 0),
      "a hold runs only while the route has our weights", *canary);
  journal_.Require(!plan.steps.at(said.step - 1).IsPreview() || !view_.PinnedHash().empty(),
                   kPreviewIsDark, *canary);
}

}  // namespace deployment_controller::simulation

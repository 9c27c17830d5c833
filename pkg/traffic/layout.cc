#include "traffic/layout.h"

#include <algorithm>

#include "apps/meta.h"
#include "rollout/identity/new_replica_set.h"
#include "rollout/model/check_findings.h"

namespace deployment_controller::traffic {
namespace {

// Beside other backends, a lower weight could miss a share by more than a tenth of the requests.
constexpr int64_t kLeastSplitWeight = 10;

const Record* RecordIn(const Records& records, const std::string& key) {
  const auto found = records.find(key);
  return found != records.end() ? &found->second : nullptr;
}

bool IsCopyFor(const std::string& deployment, const auto& object) {
  return object.mark && object.mark->deployment == deployment &&
         object.id.name == CopyName(object.mark->original, object.mark->version);
}

// We write a twin only beside another one, or where it or the user's Service has all requests. Any
// other was put there by the rule's author.
bool IsOfOurMaking(const Fork& fork, const Rule& rule, const Record* record) {
  if (fork.twins.size() > 1 || (record != nullptr && record->forks.contains(fork.Key(rule))))
    return true;
  return fork.users && (rule.backends[*fork.users].weight == 0 || fork.twins.begin()->second == 0);
}

}  // namespace

const apps::ReplicaSet* Subject::Find(const std::string& replica_set) const {
  const auto found =
      std::ranges::find(replica_sets, replica_set,
                        [](const auto& each) -> const std::string& { return each->id.name; });
  return found != replica_sets.end() ? found->get() : nullptr;
}

std::string CopyName(const std::string& original, const Version& version) {
  constexpr size_t kLongestServiceName = 63;
  std::string name = original + '-' + version.hash;
  if (name.size() <= kLongestServiceName) return name;
  // Two long names may differ only at their ends, so what is cut off goes into the suffix.
  const std::string suffix = '-' + rollout::ShortHash(name);
  name.resize(kLongestServiceName - suffix.size());
  if (name.ends_with('.')) name.pop_back();
  return name + suffix;
}

bool Selects(const apps::StringMap& selector, const apps::ReplicaSet* version) {
  return version != nullptr && !selector.empty() && selector.Minus(version->labels).empty();
}

bool IsPodOf(std::string_view pod, std::string_view replica_set) {
  constexpr size_t kRandomSuffix = 5;
  const size_t length = std::min(replica_set.size() + 1, rollout::kLongestPodNamePrefix);
  return pod.size() == length + kRandomSuffix && pod.starts_with(replica_set.substr(0, length));
}

std::set<std::string> RouteInPlay::Services() const {
  std::set<std::string> names;
  for (const std::vector<Fork>& of_rule : forks) {
    for (const Fork& fork : of_rule) names.insert(fork.service);
  }
  return names;
}

PortFit UsersService::FitOf(const std::string& replica_set) const {
  const auto found = fits.find(replica_set);
  return found != fits.end() ? found->second : PortFit();
}

bool UsersService::Reaches(const apps::ReplicaSet* version) const {
  return Selects(selector, version) && FitOf(version->id.name).missed.empty();
}

Layout::Layout(const Network& all, const Subject& deployment, const Records& remembered)
    : network(all), subject(deployment) {
  LearnVersions(remembered);
  FindCopies();
  FindRoutes(remembered);
  AddKnownServices();
  AddNewServices();
  for (auto& [name, users] : services) FitVersions(name, users);
  for (RouteInPlay& each : routes) {
    for (std::vector<Fork>& forks : each.forks) {
      std::erase_if(forks, [&](const Fork& fork) {
        if (!fork.twins.empty()) return false;
        if (!services.contains(fork.service) ||
            !(each.is_named || StillNeedsTwins(each, fork.service)))
          return true;
        const bool is_coarse = fork.has_neighbours && fork.total < kLeastSplitWeight;
        if (is_coarse) each.coarse_service = fork.service;
        return is_coarse;
      });
    }
  }
  GatherEndpoints();
}

void Layout::LearnVersions(const Records& remembered) {
  for (const auto& [route, record] : remembered) Learn(record);
  for (const Ptr<Route>& route : network.routes) {
    if (const Record* record = RecordIn(route->records, subject.name)) Learn(*record);
  }
  for (const auto& [name, service] : network.services) {
    if (const Record* record = RecordIn(service->records, subject.name)) Learn(*record);
    if (IsCopyFor(subject.name, *service))
      Learn({.keeper = service->mark->version, .services = {service->mark->original}});
  }
  for (const Ptr<apps::ReplicaSet>& each : subject.replica_sets) {
    Learn({.keeper = {each->id.name, std::string(each->labels.Get(apps::kHashLabel))}});
  }
}

void Layout::Learn(const Record& record) {
  for (const Version* version : {&record.keeper, &record.other}) {
    if (version->hash.empty()) continue;
    hashes_[version->replica_set] = version->hash;
    replica_sets_[version->hash] = version->replica_set;
    for (const std::string& service : record.services) {
      recorded_twins_[CopyName(service, *version)] = {subject.name, *version, service};
    }
  }
}

Version Layout::VersionOf(const std::string& replica_set) const {
  const auto found = hashes_.find(replica_set);
  return found != hashes_.end() ? Version{replica_set, found->second} : Version();
}

std::optional<CopyMark> Layout::OriginOf(const std::string& name) const {
  std::optional<CopyMark> origin;
  if (const auto recorded = recorded_twins_.find(name); recorded != recorded_twins_.end()) {
    origin = recorded->second;
  } else if (const size_t dash = name.rfind('-'); dash != std::string::npos) {
    const auto known = replica_sets_.find(name.substr(dash + 1));
    if (known != replica_sets_.end())
      origin = {subject.name, {known->second, known->first}, name.substr(0, dash)};
  }
  const Service* existing = origin ? network.FindService(name) : nullptr;
  if (existing != nullptr && existing->mark && existing->mark->deployment != subject.name)
    return std::nullopt;
  if (existing == nullptr || existing->mark == origin ||
      existing->owner == origin->version.replica_set)
    return origin;
  const bool is_stripped =
      existing->owner.empty() && existing->selector.Get(apps::kHashLabel) == origin->version.hash;
  return is_stripped ? origin : std::nullopt;
}

Ptr<Service> Layout::TwinOf(const std::string& service, const std::string& replica_set) const {
  const auto found = network.services.find(CopyName(service, VersionOf(replica_set)));
  return found != network.services.end() && OriginOf(found->first) ? found->second : nullptr;
}

// Whoever may edit a route can write a record. That must not get a Service of the user's deleted.
void Layout::FindCopies() {
  for (const auto& [name, service] : network.services) {
    if (service->owner.empty() && !IsCopyFor(subject.name, *service)) continue;
    if (const std::optional<CopyMark> origin = OriginOf(name)) twins.emplace(name, *origin);
  }
  for (const Ptr<Policy>& policy : network.policies) {
    if (IsCopyFor(subject.name, *policy)) policy_copies.push_back(policy);
  }
}

void Layout::FindRoutes(const Records& remembered) {
  for (const Ptr<Route>& route : network.routes) {
    RouteInPlay each{route, std::ranges::count(subject.named, route->Name()) > 0,
                     RecordIn(route->records, subject.name)};
    each.record =
        each.stored != nullptr ? each.stored : RecordIn(remembered, route->Name().ToString());
    for (const Rule& rule : route->rules) {
      for (const Fork& fork : each.forks.emplace_back(ForksOf(rule, each.record))) {
        each.has_twins = each.has_twins || !fork.twins.empty();
      }
    }
    for (const TestersRule& rule : route->testers) {
      if (OriginOf(rule.twin())) each.testers.push_back(rule);
    }
    each.has_twins = each.has_twins || !each.testers.empty();
    is_lenient = is_lenient || (each.stored != nullptr && each.stored->lenient &&
                                each.stored->other.replica_set == subject.canary);
    if (each.is_named || each.record != nullptr || each.has_twins)
      routes.push_back(std::move(each));
  }
}

// These are the forks that have our twins, and those of any other Service that gets requests.
std::vector<Fork> Layout::ForksOf(const Rule& rule, const Record* record) const {
  std::vector<Fork> forks;
  int64_t all_weights = 0;
  for (size_t index = 0; index < rule.backends.size(); ++index) {
    const Backend& backend = rule.backends[index];
    const int32_t weight = backend.weight.value_or(1);
    all_weights += weight;
    if (backend.service.empty()) continue;
    const std::optional<CopyMark> origin = OriginOf(backend.service);
    const std::string& service = origin ? origin->original : backend.service;
    auto fork = std::ranges::find(forks, service, &Fork::service);
    if (fork == forks.end()) fork = forks.insert(fork, {service});
    if (!origin && fork->users) continue;  // It is there again, as with another port.
    if (origin) {
      fork->twins[origin->version.replica_set] += weight;
    } else {
      fork->users = index;
    }
    fork->members.push_back(index);
    fork->total += weight;
  }
  for (Fork& fork : forks) {
    fork.has_neighbours = all_weights > fork.total;
    // Our thousandths must not add up to one weight of 1,000 beside a backend that has been added.
    const Record::Fork* recorded = record != nullptr && record->forks.contains(fork.Key(rule))
                                       ? &record->forks.at(fork.Key(rule))
                                       : nullptr;
    if (fork.total == 1000 && fork.twins.size() > 1 && fork.has_neighbours &&
        (recorded == nullptr || recorded->users_weight != 1000))
      --fork.total;
  }
  std::erase_if(forks, [&](const Fork& fork) {
    return fork.twins.empty() ? fork.total == 0 : !IsOfOurMaking(fork, rule, record);
  });
  return forks;
}

// Whether we have shifted this route, and the user's Service cannot stand in for one of our own. A
// tool that applies the route again must not end that, even if the plan names it no longer.
bool Layout::StillNeedsTwins(const RouteInPlay& route, const std::string& service) const {
  const UsersService& users = services.at(service);
  return route.record != nullptr && !users.selector.empty() &&
         std::ranges::any_of(twins, [&](const auto& twin) {
           return twin.second.original == service &&
                  !users.Reaches(subject.Find(twin.second.version.replica_set));
         });
}

// A Service stays in play to the end, even if its selector changes.
void Layout::AddKnownServices() {
  for (const RouteInPlay& each : routes) {
    for (const std::vector<Fork>& forks : each.forks) {
      for (const Fork& fork : forks) {
        if (!fork.twins.empty()) services[fork.service];
      }
    }
    // This may be all that leads to a pin whose own record somebody has stripped.
    if (each.record == nullptr) continue;
    for (const std::string& name : each.record->services) {
      const auto found = network.services.find(name);
      if (found != network.services.end() && !AsUserWroteIt(found->second).pinned.empty())
        services[name];
    }
  }
  for (const auto& [name, twin] : twins) {
    if (network.services.contains(twin.original)) services[twin.original];
  }
  for (const auto& [name, service] : network.services) {
    if (services.contains(name) || service->records.contains(subject.name))
      services[name] = AsUserWroteIt(service);
  }
}

// A release may change the Service's selector together with the template. But beside a Service that
// selects both versions, one that selects only one of them is meant to.
void Layout::AddNewServices() {
  const apps::ReplicaSet* canary = subject.Find(subject.canary);
  const apps::ReplicaSet* stable = subject.stable.empty() ? canary : subject.Find(subject.stable);
  const auto rank_of = [&](const apps::StringMap& selector) {
    return (Selects(selector, canary) ? 2 : 0) + (Selects(selector, stable) ? 1 : 0);
  };
  std::map<std::string, int> ranks;
  const auto consider = [&](const std::string& name) {
    const Service* service = network.FindService(name);
    if (service == nullptr || services.contains(name) || service->selector.Find(apps::kHashLabel))
      return;
    ranks[name] = rank_of(service->selector);
  };
  for (const RouteInPlay& each : routes) {
    if (!each.is_named) continue;
    for (const std::string& service : each.Services()) consider(service);
  }
  for (const rollout::RouteName& each : subject.named) {
    if (each.kind == RouteKind::kService) consider(each.name);
  }
  int needed = 1;
  for (const auto& [name, known] : services) needed = std::max(needed, rank_of(known.selector));
  for (const auto& [name, rank] : ranks) needed = std::max(needed, rank);
  for (const auto& [name, rank] : ranks) {
    if (rank >= (IsSelectorRouter() ? 1 : needed)) {
      services[name] = AsUserWroteIt(network.services.at(name));
    } else if (rank == 2) {
      canary_only.push_back(name);
    }
  }
}

UsersService Layout::AsUserWroteIt(const Ptr<Service>& service) const {
  UsersService users{.object = service, .selector = service->selector, .ports = service->ports};
  const Record* record = RecordIn(service->records, subject.name);
  const auto pinned = replica_sets_.find(std::string(service->selector.Get(apps::kHashLabel)));
  if (pinned != replica_sets_.end()) {
    users.pinned = pinned->second;
    users.selector.Erase(apps::kHashLabel);
    if (record != nullptr && record->pinned_selector == service->selector)
      users.selector = record->users_selector;
  }
  if (record == nullptr) return users;
  for (auto& [name, port] : users.ports) {
    const ServicePort recorded{port.number, std::string(record->users_targets.Get(name)),
                               port.protocol};
    if (!recorded.target.empty() && record->pinned_targets.Get(name) == port.target &&
        !HasTakenPinnedTarget(users, port, recorded))
      port = recorded;
  }
  return users;
}

// A rollback of the Service writes the very target that our pin has, and so leaves no trace. It
// shows only in the template, which has gone back to that port too.
bool Layout::HasTakenPinnedTarget(const UsersService& users, const ServicePort& pinned,
                                  const ServicePort& recorded) const {
  const auto present = subject.ports.find(subject.canary);
  if (present == subject.ports.end() || present->second.Has(recorded)) return false;
  const bool is_pinned_to_it = users.pinned == subject.canary;
  return subject.stable.empty() ? is_pinned_to_it || present->second.Has(pinned)
                                : !is_pinned_to_it && present->second.Has(pinned);
}

void Layout::FitVersions(const std::string& name, UsersService& users) const {
  if (!users.object) return;
  PortScene scene{*users.object, users.ports, {}, subject.ports, {subject.canary, subject.stable},
                  subject.stable};
  for (const RouteInPlay& each : routes) {
    for (const auto& [service, port] : each.route->ports) {
      if (each.is_named && service == name) scene.routed.insert(port);
    }
  }
  for (const Ptr<apps::ReplicaSet>& each : subject.replica_sets) {
    if (each->size > 0) scene.versions.push_back(each->id.name);
  }
  for (const Ptr<apps::ReplicaSet>& each : subject.replica_sets) {
    const std::string& version = each->id.name;
    const Ptr<Service> twin = TwinOf(name, version);
    if (twin || std::ranges::count(scene.versions, version) > 0)
      users.fits[version] = FitPorts(scene, version, twin.get());
  }
}

void Layout::GatherEndpoints() {
  for (const Ptr<EndpointSlice>& slice : network.slices) {
    if (!services.contains(slice->service) && !OriginOf(slice->service)) continue;
    const bool lacks_port = LacksPort(*slice);
    for (const auto& [pod, is_ready] : slice->pods) {
      // A pod with two addresses is in two slices.
      endpoints[slice->service][pod] |= is_ready && !lacks_port;
      for (const std::string& side : {subject.stable, subject.canary}) {
        if (lacks_port && IsPodOf(pod, side))
          portless[side] =
              OriginOf(slice->service).value_or(CopyMark{.original = slice->service}).original;
      }
    }
  }
}

// A release may add a port, so this counts only one that a named route uses, or the lack of all.
bool Layout::LacksPort(const EndpointSlice& slice) const {
  const Service* service = network.FindService(slice.service);
  if (service == nullptr) return false;
  // A slice with a port that the Service no longer has is out of date.
  if (!std::ranges::all_of(slice.ports,
                           [&](const std::string& name) { return service->ports.contains(name); }))
    return false;
  const std::string& users = service->mark ? service->mark->original : slice.service;
  return std::ranges::any_of(service->ports, [&](const auto& port) {
    const auto uses_it = [&](const RouteInPlay& each) {
      return each.is_named && each.route->ports.contains({users, port.second.number});
    };
    return port.second.HasNamedTarget() && !slice.ports.contains(port.first) &&
           (slice.ports.empty() || std::ranges::any_of(routes, uses_it));
  });
}

int64_t Layout::ReadyEndpoints(const std::string& service) const {
  const auto found = endpoints.find(service);
  if (found == endpoints.end()) return 0;
  return std::ranges::count_if(found->second, [](const auto& each) { return each.second; });
}

bool Layout::IsSelectorRouter() const {
  if (!subject.named.empty()) return subject.named.front().kind == RouteKind::kService;
  return routes.empty();
}

}  // namespace deployment_controller::traffic

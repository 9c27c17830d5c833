#include "traffic/steering.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "kube/util/error_handlers.h"
#include "kube/util/text.h"
#include "traffic/copies.h"

namespace deployment_controller::traffic {
namespace {

using kube::ErrorCode;

// These are for what no watch tells of.
constexpr std::chrono::seconds kPollInRelease(3);
constexpr std::chrono::seconds kPollAtRest(30);
constexpr std::chrono::seconds kRetryOfRefusal(10);

// The event of our own write, or of one that it has lost to, is usually only a moment behind the
// reply. To ask the server instead takes a list of each kind.
constexpr int kMostWaitsForWatch = 20;

void ReadAgainWithin(std::chrono::seconds delay, Network& network) {
  network.read_again_in = std::min(delay, network.read_again_in.value_or(delay));
}

// A description may fit two writes in a row, as when a second twin has got ready to enter a route.
bool IsUndone(const Change& made, const Change& next) {
  const auto* edit = std::get_if<RouteEdit>(&made);
  if (edit == nullptr) return true;
  const auto& again = std::get<RouteEdit>(next);
  return edit->rules == again.rules && edit->testers == again.testers;
}

bool HasNameTaken(const Network& network, const Change& change) {
  const ChangedObject object = ObjectOf(change);
  return std::ranges::any_of(network.policies, [&](const Ptr<Policy>& each) {
    return each->kind->plural == object.plural && each->id.name == object.id.name;
  });
}

bool IsRefusal(const kube::Error& error) {
  return error.code == ErrorCode::kForbidden || error.code == ErrorCode::kInvalid;
}

bool NeedsPorts(const Subject& subject, const Network& network) {
  const auto has_our_change = [&](const auto& each) {
    const Service& service = *each.second;
    return service.records.contains(subject.name) ||
           (service.mark && service.mark->deployment == subject.name);
  };
  return !subject.stable.empty() || std::ranges::any_of(network.services, has_our_change);
}

std::set<std::string> ServicesOfInterest(const Layout& layout) {
  std::set<std::string> names;
  for (const rollout::RouteName& each : layout.subject.named) names.insert(each.name);
  for (const auto& [name, twin] : layout.twins) names.insert(name);
  for (const auto& [name, users] : layout.services) {
    names.insert({name, CopyName(name, layout.VersionOf(layout.subject.stable)),
                  CopyName(name, layout.VersionOf(layout.subject.canary))});
  }
  for (const RouteInPlay& each : layout.routes) {
    for (const Rule& rule : each.route->rules) {
      for (const Backend& backend : rule.backends) names.insert(backend.service);
    }
  }
  return names;
}

}  // namespace

// The watches call Changed until they have stopped, so they must go while the mutex is free.
Steering::~Steering() {
  holdings_watch_.reset();
  std::map<std::string, Follower> followers;
  const kube::MutexLock lock(mutex_);
  followers.swap(followers_);
}

void Steering::Start(std::function<void(const std::string&)> wake) {
  wake_ = std::move(wake);
  FindHoldings();
}

void Steering::FindHoldings() {
  const kube::Result<std::vector<Holding>> holdings = api_.ListHoldings();
  if (!holdings && holdings.error().code != kube::ErrorCode::kCancelled)
    kube::HandleError(holdings.error().Wrap("find the routes and Services that have our changes"));
  const kube::MutexLock lock(mutex_);
  list_again_at_ = holdings ? std::nullopt : std::optional(clock_.Steady() + kRetryOfRefusal);
  if (!holdings) return;
  for (const Holding& each : *holdings) NoteHolding(each);
}

void Steering::NoteHolding(const Holding& holding) {
  Follower& follower = followers_[holding.key];
  follower.holds = true;
  follower.held_kinds.insert(holding.kind);
  wake_(holding.key);
}

void Steering::ExpectRoutes() {
  std::call_once(expects_routes_, [this] {
    holdings_watch_ = api_.WatchHoldings([this](const Holding& holding) {
      const kube::MutexLock lock(mutex_);
      // Nearly all are our own writes, which a Deployment that holds something knows of.
      if (!followers_[holding.key].holds) NoteHolding(holding);
    });
  });
}

bool Steering::Holds(const std::string& key, bool is_releasing) {
  kube::MutexLock lock(mutex_);
  if (list_again_at_ && *list_again_at_ <= clock_.Steady()) {
    list_again_at_ = kube::SteadyTime::max();
    lock.unlock();
    FindHoldings();
    lock.lock();
  }
  const auto found = followers_.find(key);
  return found != followers_.end() ? found->second.holds : is_releasing && list_again_at_;
}

bool Steering::Follows(const std::string& key) {
  const kube::MutexLock lock(mutex_);
  return followers_.contains(key);
}

void Steering::Changed(const std::string& ns, const std::string& service) {
  const std::string prefix = ns + '/';
  const kube::MutexLock lock(mutex_);
  for (auto each = followers_.lower_bound(prefix);
       each != followers_.end() && each->first.starts_with(prefix); ++each) {
    const std::optional<std::set<std::string>>& services = each->second.services;
    if (service.empty() || !services || services->contains(service)) wake_(each->first);
  }
}

Steering::Memory& Steering::BeginLook(const std::string& key) {
  const kube::MutexLock lock(mutex_);
  Follower& follower = followers_[key];
  follower.services.reset();
  std::set<RouteKind>& kinds = follower.memory->kinds;
  kinds.insert(follower.held_kinds.begin(), follower.held_kinds.end());
  // A route that has been stripped of our label may still name our Services.
  if (list_again_at_ || (kinds.size() == 1 && follower.held_kinds.contains(RouteKind::kService))) {
    kinds.insert({RouteKind::kHttp, RouteKind::kGrpc});
  }
  return *follower.memory;
}

kube::Result<Network> Steering::Read(const Subject& subject, Memory& memory) {
  if (!memory.watch) {
    memory.watch = api_.Watch(
        subject.ns,
        [this](const std::string& ns, const std::string& service) { Changed(ns, service); });
  }
  std::optional<Network> watched = memory.watch->Read(memory.kinds);
  for (int waits = 0; watched; ++waits) {
    if (memory.freshness.Admits(*watched)) return *std::move(watched);
    if (waits == kMostWaitsForWatch || !memory.watch->AwaitEvents()) break;
    watched = memory.watch->Read(memory.kinds);
  }
  kube::Result<Network> live = api_.Read(subject, memory.kinds);
  if (!live) return live;
  memory.freshness.ReadLive(*live, watched);
  ReadAgainWithin(
      subject.stable.empty() && memory.recollection.records.empty() ? kPollAtRest : kPollInRelease,
      *live);
  return live;
}

kube::Result<std::shared_ptr<const Position>> Steering::Look(Subject subject) {
  const std::string key = subject.ns + '/' + subject.name;
  Memory& memory = BeginLook(key);
  for (const rollout::RouteName& each : subject.named) memory.kinds.insert(each.kind);
  kube::Result<Network> network = Read(subject, memory);
  if (!network) return network.error();

  // A route that we have changed may still send requests to either side, whatever the role says
  // now.
  for (const RouteKind kind : {RouteKind::kHttp, RouteKind::kGrpc, RouteKind::kService}) {
    const std::string prefix = rollout::RouteName{kind}.ToString();
    const auto is_of_kind = [&](const auto& each) {
      return !each.second.flow.shares.empty() &&
             (kind == RouteKind::kService || each.first.starts_with(prefix));
    };
    if (network->forbidden.contains(ResourceOf(kind).plural) &&
        std::ranges::any_of(memory.recollection.drains.passages, is_of_kind)) {
      return kube::Error{
          ErrorCode::kForbidden,
          "the role for routes no longer allows to read " + std::string(ResourceOf(kind).plural),
          403};
    }
  }
  const bool lacks_ports = NeedsPorts(subject, *network) && !LearnPorts(subject, memory);
  if (lacks_ports) ReadAgainWithin(kPollInRelease, *network);
  subject.ports = memory.ports;
  if (!subject.named.empty()) {
    const Layout layout(*network, subject, memory.recollection.records);
    Inquire(layout, memory);
    const auto is_unknown = [&](const std::string& pod) {
      return !memory.recollection.inquiries.workloads.contains(pod);
    };
    for (const auto& [service, users] : layout.services) {
      if (std::ranges::any_of(StrangersBehind(layout, service), is_unknown))
        ReadAgainWithin(kPollInRelease, *network);
    }
  } else {
    memory.recollection.inquiries = {};
    memory.refused_copy.reset();
  }
  memory.recollection.inquiries.lacks_ports = lacks_ports;
  return Place(key, *std::move(network), std::move(subject), memory);
}

// One list serves a whole release, since a ReplicaSet keeps its template. A failure must not hold
// up an abort, so each twin then keeps the targets that it has.
bool Steering::LearnPorts(const Subject& subject, Memory& memory) {
  const auto is_known = [&](const auto& each) { return memory.ports.contains(each->id.name); };
  if (std::ranges::all_of(subject.replica_sets, is_known)) return true;
  kube::Result<KnownPorts> listed = api_.ListPorts(subject);
  if (!listed) return false;
  memory.ports.clear();
  for (const Ptr<apps::ReplicaSet>& each : subject.replica_sets)
    memory.ports[each->id.name] = std::move((*listed)[each->id.name]);
  return true;
}

// A failure here must not hold up an abort, so what cannot be found out stays unknown.
void Steering::Inquire(const Layout& layout, Memory& memory) {
  Inquiries& inquiries = memory.recollection.inquiries;
  std::map<std::string, std::string> known = std::exchange(inquiries.workloads, {});
  for (const auto& [name, service] : layout.services) {
    const std::vector<std::string> strangers = StrangersBehind(layout, name);
    const bool has_new = !std::ranges::all_of(
        strangers, [&](const std::string& pod) { return known.contains(pod); });
    if (has_new && service.selector.empty()) {
      for (const std::string& pod : strangers) known[pod] = "Pod " + pod;
    } else if (has_new) {
      if (auto listed = api_.ListWorkloads(layout.subject, service.selector)) {
        for (const std::string& pod : strangers) known[pod] = (*listed)[pod];
      }
    }
    for (const std::string& pod : strangers) {
      if (const auto found = known.find(pod); found != known.end())
        inquiries.workloads.insert(*found);
    }
  }
  // Only a Warning depends on these, so they do not add to the lists with which a release begins.
  const bool has_time = layout.subject.stable.empty() || !layout.twins.empty();
  if (has_time && !layout.services.empty() &&
      std::exchange(memory.counters_listed_for, layout.subject.canary) != layout.subject.canary) {
    inquiries.pod_counters = api_.ListPodCounters(layout.subject);
  }
  if (memory.refused_copy && clock_.Steady() >= memory.refused_at + kRetryOfRefusal) {
    memory.refused_at = clock_.Steady();
    const auto& refused = std::get<PolicyWrite>(*memory.refused_copy);
    // The user may have mended the policy, so the probe has what would be written now.
    Agenda agenda;
    PlanPolicies(layout, {layout.subject.stable, layout.subject.canary, rollout::kAllRequests},
                 agenda);
    const auto again =
        std::ranges::find(agenda.copies, refused.wanted.id.name,
                          [](const Write& each) { return ObjectOf(each.change).id.name; });
    if (again == agenda.copies.end() || api_.Make(again->change, /*dry_run=*/true)) {
      memory.refused_copy.reset();
      inquiries.refused_copy.clear();
    }
  }
}

std::shared_ptr<const Position> Steering::Place(const std::string& key, Network network,
                                                Subject subject, Memory& memory) {
  if (memory.refused_copy) ReadAgainWithin(kRetryOfRefusal, network);
  memory.position = std::make_shared<const Position>(std::move(network), std::move(subject),
                                                     settings_, clock_, memory.recollection);
  const kube::MutexLock lock(mutex_);
  followers_[key].holds = memory.position->traffic().engaged;
  return memory.position;
}

kube::Result<std::shared_ptr<const Position>> Steering::Steer(const std::string& key,
                                                              const rollout::Split& split,
                                                              std::vector<rollout::Event>& events) {
  Memory& memory = BeginLook(key);
  const std::shared_ptr<const Position> before = memory.position;
  const Write write = *before->WriteToward(split);
  Network network = before->layout().network;
  kube::Result<Reply> reply = api_.Make(write.change, /*dry_run=*/false);
  std::map<std::string, int>& failed = memory.recollection.failed_writes;
  if (failed.size() > kMostServices + rollout::kMostRoutes) failed.clear();
  const int failures = std::min(failed[write.description] + 1, 2);
  failed.erase(write.description);

  if (reply) {
    memory.freshness.Wrote(write.change, *reply);
    Apply(write.change, *std::move(reply), network);
    events.insert(events.end(), write.events.begin(), write.events.end());
    const std::shared_ptr<const Position> after =
        Place(key, std::move(network), before->layout().subject, memory);
    const Write* next = after->WriteToward(split);
    if (next == nullptr || next->description != write.description ||
        !IsUndone(write.change, next->change))
      return after;
    failed[write.description] = failures;
    return kube::Error{ErrorCode::kInvalid, "admission undid the change"};
  }

  kube::Error error = reply.error();
  const bool name_is_taken = error.code == ErrorCode::kAlreadyExists &&
                             std::holds_alternative<PolicyWrite>(write.change) &&
                             HasNameTaken(network, write.change);
  if (std::holds_alternative<PolicyWrite>(write.change) && (IsRefusal(error) || name_is_taken)) {
    memory.refused_copy = write.change;
    memory.refused_at = clock_.Steady();
    memory.recollection.inquiries.refused_copy =
        "the server refuses to " + write.description + ": " + kube::Printable(error.message, 400);
    return Place(key, std::move(network), before->layout().subject, memory);
  }
  if (!IsRefusal(error)) {
    memory.freshness.Doubt(write.change);
    const kube::MutexLock lock(mutex_);
    followers_[key].holds = true;
  }
  // The object has come or gone since it was read.
  if (error.code == ErrorCode::kNotFound || error.code == ErrorCode::kAlreadyExists)
    error.code = ErrorCode::kConflict;
  if (error.code != ErrorCode::kConflict) failed[write.description] = failures;
  return error;
}

void Steering::EndPass(const std::string& key, bool goes_on) {
  std::unique_ptr<Memory> forgotten;  // As in the destructor.
  const kube::MutexLock lock(mutex_);
  const auto found = followers_.find(key);
  if (found == followers_.end()) return;
  Follower& follower = found->second;
  if (const auto position = std::exchange(follower.memory->position, nullptr))
    follower.services = ServicesOfInterest(position->layout());
  if (goes_on || follower.holds) return;
  forgotten = std::move(follower.memory);
  followers_.erase(found);
}

}  // namespace deployment_controller::traffic

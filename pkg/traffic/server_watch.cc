#include "traffic/server_watch.h"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <map>
#include <utility>

#include "kube/cache/shared_index_informer.h"
#include "kube/util/wait.h"

namespace deployment_controller::traffic {
namespace {

using kube::cache::SharedIndexInformer;
using std::chrono::seconds;

constexpr seconds kLongestFirstList(5);
// How soon a new role, or a newly installed kind, is noticed: while it is lacking, and otherwise.
constexpr seconds kLackNoticedIn(10);
constexpr seconds kNewKindNoticedIn(60);

template <typename T>
using Informers =
    std::map<std::string_view, std::unique_ptr<SharedIndexInformer<T>>>;  // By plural.

std::string ServiceBehind(const Service& service) { return service.id.name; }
std::string ServiceBehind(const EndpointSlice& slice) { return slice.service; }
std::string ServiceBehind(const auto& /*route_or_policy*/) { return ""; }

class ServerWatch final : public NamespaceWatch {
 public:
  ServerWatch(kube::client::Client client, kube::cache::InformerOptions options,
              Discovery& discovery, NetworkApi::Listener listener, std::stop_token stop)
      : client_(std::move(client)),
        options_(std::move(options)),
        discovery_(discovery),
        listener_(std::move(listener)),
        stop_(std::move(stop)) {
    options_.optional = true;
    options_.ask_again_after = kLackNoticedIn;
  }

  std::optional<Network> Read(const std::set<RouteKind>& kinds) override {
    const kube::MutexLock lock(mutex_);
    // A role from before these watches allows neither this one nor that of the endpoints.
    if (kube::SystemClock().Steady() < refused_until_) return std::nullopt;
    const bool is_first = Start(kServices, services_);
    const kube::Result<ServedKinds> served = discovery_.Served(
        is_first ? seconds(2) : (lacks_kind_ ? kLackNoticedIn - seconds(1) : kNewKindNoticedIn));
    if (is_first) AwaitLists();
    if (services_.begin()->second->Status().out_of_reach) {
      services_.clear();
      slices_.clear();
      refused_until_ = kube::SystemClock().Steady() + kLackNoticedIn;
      return std::nullopt;
    }
    if (!served) return std::nullopt;
    if (StartOthers(kinds, *served)) AwaitLists();
    return Gather();
  }

  bool AwaitEvents() override { return kube::wait::Sleep(std::chrono::milliseconds(10), stop_); }

 private:
  // Returns whether the informer is new.
  template <typename T>
  bool Start(const kube::api::Resource& resource, Informers<T>& informers) KUBE_REQUIRES(mutex_) {
    std::unique_ptr<SharedIndexInformer<T>>& informer = informers[resource.plural];
    if (informer) return false;
    informer = std::make_unique<SharedIndexInformer<T>>(client_, resource, options_);
    const auto tell = [this](const T& object) { listener_(options_.ns, ServiceBehind(object)); };
    informer->AddEventHandler({.on_add = tell,
                               .on_update = [tell](const T&, const T& after) { tell(after); },
                               .on_delete = [tell](const T& last, bool) { tell(last); }});
    informer->Start();
    return true;
  }

  bool StartOthers(const std::set<RouteKind>& kinds, const ServedKinds& served)
      KUBE_REQUIRES(mutex_) {
    const auto is_gone = [&](const auto& each) { return !served.contains(each.first); };
    std::erase_if(routes_, is_gone);
    std::erase_if(policies_, is_gone);
    bool started = Start(kEndpointSlices, slices_);
    lacks_kind_ = false;
    for (const RouteKind kind : kinds) {
      if (kind == RouteKind::kService) continue;
      const bool is_served = served.contains(ResourceOf(kind).plural);
      lacks_kind_ = lacks_kind_ || (!is_served && routes_.empty());
      if (is_served) started |= Start(ResourceOf(kind), routes_);
    }
    for (const PolicyKind& kind : kPolicyKinds) {
      if (const auto found = served.find(kind.plural); found != served.end())
        started |= Start(found->second, policies_);
    }
    return started;
  }

  void ForEachInformer(const auto& visit) const KUBE_REQUIRES(mutex_) {
    for (const auto& [plural, informer] : services_) visit(plural, *informer);
    for (const auto& [plural, informer] : slices_) visit(plural, *informer);
    for (const auto& [plural, informer] : routes_) visit(plural, *informer);
    for (const auto& [plural, informer] : policies_) visit(plural, *informer);
  }

  void AwaitLists() const KUBE_REQUIRES(mutex_) {
    const kube::SteadyTime give_up = kube::SystemClock().Steady() + kLongestFirstList;
    for (bool is_listing = true; is_listing && kube::SystemClock().Steady() < give_up &&
                                 kube::wait::Sleep(std::chrono::milliseconds(2), stop_);) {
      is_listing = false;
      ForEachInformer([&](std::string_view, const auto& informer) {
        const kube::cache::InformerStatus status = informer.Status();
        is_listing = is_listing || (!status.synced && !status.failure);
      });
    }
  }

  std::optional<Network> Gather() const KUBE_REQUIRES(mutex_) {
    Network network;
    bool is_ready = true;
    // A kind of policy that cannot be listed must not hold up an abort.
    const auto is_policy = [](std::string_view plural) {
      return std::ranges::count(kPolicyKinds, plural, &PolicyKind::plural) > 0;
    };
    // The positions vouch only for objects that are read after them.
    ForEachInformer([&](std::string_view plural, const auto& informer) {
      const kube::cache::InformerStatus status = informer.Status();
      is_ready = is_ready && (status.ready() || is_policy(plural));
      if (!status.ready() || status.out_of_reach) network.unlisted.insert(plural);
      if (status.out_of_reach) network.forbidden.insert(plural);
      if (!status.out_of_reach) network.positions[plural] = informer.lister().position().version;
    });
    if (!is_ready) return std::nullopt;
    const auto append = [](const auto& informers, auto& objects) {
      for (const auto& [plural, informer] : informers)
        std::ranges::move(informer->lister().List(), std::back_inserter(objects));
    };
    append(routes_, network.routes);
    append(slices_, network.slices);
    append(policies_, network.policies);
    for (Ptr<Service>& each : services_.begin()->second->lister().List())
      network.services[each->id.name] = std::move(each);
    network.read_again_in =
        lacks_kind_ || !network.unlisted.empty() ? kLackNoticedIn : kNewKindNoticedIn + seconds(1);
    return network;
  }

  const kube::client::Client client_;
  kube::cache::InformerOptions options_;
  Discovery& discovery_;
  const NetworkApi::Listener listener_;
  const std::stop_token stop_;

  kube::Mutex mutex_;
  kube::SteadyTime refused_until_ KUBE_GUARDED_BY(mutex_){};
  bool lacks_kind_ KUBE_GUARDED_BY(mutex_) = false;
  Informers<Service> services_ KUBE_GUARDED_BY(mutex_);
  Informers<EndpointSlice> slices_ KUBE_GUARDED_BY(mutex_);
  Informers<Route> routes_ KUBE_GUARDED_BY(mutex_);
  Informers<Policy> policies_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace

std::shared_ptr<NamespaceWatch> MakeServerWatch(kube::client::Client client,
                                                kube::cache::InformerOptions options,
                                                Discovery& discovery, NetworkApi::Listener listener,
                                                std::stop_token stop) {
  return std::make_shared<ServerWatch>(std::move(client), std::move(options), discovery,
                                       std::move(listener), std::move(stop));
}

}  // namespace deployment_controller::traffic

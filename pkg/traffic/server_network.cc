#include "traffic/server_network.h"

#include <chrono>
#include <tuple>
#include <utility>

#include "apps/pod.h"
#include "apps/selector.h"
#include "traffic/holdings.h"
#include "traffic/live_network.h"
#include "traffic/neighbours_json.h"
#include "traffic/policy_json.h"
#include "traffic/ports_json.h"
#include "traffic/route_json.h"
#include "traffic/server_watch.h"
#include "traffic/service_json.h"

namespace deployment_controller::traffic {
namespace {

using kube::ErrorCode;
using kube::client::CallOptions;
using kube::client::PatchType;

constexpr kube::api::Resource kBudgets{"policy", "v1", "poddisruptionbudgets",
                                       "PodDisruptionBudget"};
constexpr kube::api::Resource kAutoscalers{"autoscaling", "v2", "horizontalpodautoscalers",
                                           "HorizontalPodAutoscaler"};
constexpr std::chrono::seconds kAgeOfKinds(10);

template <typename T>
kube::Result<Reply> Decoded(const kube::Result<std::string>& json) {
  kube::Result<T> object = json ? T::Decode(*json) : json.error();
  if (!object) return object.error();
  return Reply(*std::move(object));
}

class ServerNetwork final : public NetworkApi {
 public:
  ServerNetwork(kube::client::Client client, kube::cache::InformerOptions defaults,
                std::stop_token stop)
      : client_(std::move(client)),
        defaults_(std::move(defaults)),
        call_{.stop = std::move(stop), .retry_429_for = {}},
        discovery_(client_, call_) {}

  kube::Result<std::vector<Holding>> ListHoldings() override {
    std::vector<Holding> holdings;
    for (const RouteKind kind : {RouteKind::kHttp, RouteKind::kGrpc, RouteKind::kService}) {
      const auto note = [&](const auto& object) -> kube::Result<void> {
        if (!object) return object.error();
        for (Holding& each : HoldingsOf(*object)) holdings.push_back(std::move(each));
        return {};
      };
      const kube::Result<void> listed = List(
          {ResourceOf(kind), defaults_.ns}, std::string(kInUseLabel), [&](std::string_view json) {
            return kind == RouteKind::kService ? note(Service::Decode(json))
                                               : note(Route::Decode(json));
          });
      // Many clusters have neither the Gateway API nor the role for routes.
      if (!listed && listed.error().code != ErrorCode::kNotFound &&
          listed.error().code != ErrorCode::kForbidden)
        return listed.error();
    }
    return holdings;
  }

  std::shared_ptr<void> WatchHoldings(std::function<void(const Holding&)> found) override {
    return std::make_shared<HoldingsWatch>(client_, defaults_, std::move(found));
  }

  std::shared_ptr<NamespaceWatch> Watch(const std::string& ns, Listener listener) override {
    const kube::MutexLock lock(mutex_);
    std::erase_if(watches_, [](const auto& each) { return each.second.expired(); });
    std::shared_ptr<NamespaceWatch> watch = watches_[ns].lock();
    if (!watch) {
      watches_[ns] = watch =
          MakeServerWatch(client_, {.ns = ns, .watch_idle_timeout = defaults_.watch_idle_timeout},
                          discovery_, std::move(listener), call_.stop);
    }
    return watch;
  }

  kube::Result<Network> Read(const Subject& subject, const std::set<RouteKind>& kinds) override {
    const kube::Result<ServedKinds> served = discovery_.Served(kAgeOfKinds);
    return served ? ReadLiveNetwork(client_, subject, kinds, *served, call_.stop) : served.error();
  }

  kube::Result<Reply> Make(const Change& change, bool dry_run) override {
    CallOptions call = call_;
    call.dry_run = dry_run;
    return std::visit([&](const auto& each) { return Send(each, call); }, change);
  }

  kube::Result<std::map<std::string, std::string>> ListWorkloads(
      const Subject& subject, const apps::StringMap& selector) override {
    std::map<std::string, std::string> workloads;
    const kube::Result<void> listed =
        List({apps::Pod::kResource.As(kube::api::Encoding::kJson), subject.ns},
             apps::Selector{selector}.ToString(), [&](std::string_view json) -> kube::Result<void> {
               const auto workload = WorkloadOfPod(json, subject);
               if (!workload) return workload.error();
               workloads.insert(*workload);
               return {};
             });
    if (!listed) return listed.error();
    return workloads;
  }

  // The rights are optional, and only a Warning depends on the answer.
  std::vector<std::string> ListPodCounters(const Subject& subject) override {
    std::vector<std::string> counters;
    for (const auto& kind :
         {std::pair(kBudgets, &AsCountingBudget), std::pair(kAutoscalers, &AsCountingAutoscaler)}) {
      std::ignore =
          List({kind.first, subject.ns}, "", [&](std::string_view json) -> kube::Result<void> {
            if (std::optional<std::string> counter = kind.second(json, subject))
              counters.push_back(*std::move(counter));
            return {};
          });
    }
    return counters;
  }

  kube::Result<KnownPorts> ListPorts(const Subject& subject) override {
    KnownPorts known;
    const kube::Result<void> listed =
        List({apps::ReplicaSet::kResource.As(kube::api::Encoding::kJson), subject.ns},
             apps::Selector{subject.selector}.ToString(),
             [&](std::string_view json) -> kube::Result<void> {
               auto ports = PortsOfReplicaSet(json);
               if (!ports) return ports.error();
               known.insert(*std::move(ports));
               return {};
             });
    if (!listed) return listed.error();
    return known;
  }

 private:
  kube::Result<void> List(const kube::client::Target& target, const std::string& labels,
                          const std::function<kube::Result<void>(std::string_view)>& visit) const {
    const auto listed = client_.List(
        target, {.label_selector = labels, .stop = call_.stop, .retry_429_for = {}}, visit);
    return listed ? kube::Result<void>() : listed.error();
  }

  kube::Result<Reply> Send(const RouteEdit& edit, const CallOptions& call) const {
    const Route& route = *edit.route;
    const kube::client::Target target{ResourceOf(route.kind), route.id.ns, route.id.name};
    if (const std::string disowning = EncodeDisowning(edit); !disowning.empty()) {
      const kube::Result<std::string> reply =
          client_.Patch(target, PatchType::kJson, disowning, call);
      // A failed test looks like a refusal, so the patch below tells whether it is a conflict.
      if (reply || reply.error().code != ErrorCode::kInvalid) return Decoded<Route>(reply);
    }
    return Decoded<Route>(client_.Patch(target, PatchType::kMerge, EncodePatch(edit), call));
  }

  kube::Result<Reply> Send(const SelectorEdit& edit, const CallOptions& call) const {
    return Decoded<Service>(client_.Patch({kServices, edit.service->id.ns, edit.service->id.name},
                                          PatchType::kMerge, EncodePatch(edit), call));
  }

  kube::Result<Reply> Send(const TwinWrite& write, const CallOptions& call) const {
    const kube::api::Identity& id = write.wanted.id;
    return Decoded<Service>(write.existing
                                ? client_.Patch({kServices, id.ns, id.name}, PatchType::kMerge,
                                                EncodeWrite(write), call)
                                : client_.Create({kServices, id.ns}, EncodeWrite(write), call));
  }

  kube::Result<Reply> Send(const PolicyWrite& write, const CallOptions& call) {
    const kube::Result<kube::api::Resource> resource = ResourceFor(write.wanted);
    if (!resource) return resource.error();
    const kube::api::Identity& id = write.wanted.id;
    const std::string body = EncodeWrite(write, resource->version);
    return Decoded<Policy>(
        write.existing ? client_.Patch({*resource, id.ns, id.name}, PatchType::kJson, body, call)
                       : client_.Create({*resource, id.ns}, body, call));
  }

  kube::Result<Reply> Send(const TwinRemoval& removal, const CallOptions& call) const {
    return Delete(kServices, removal.twin->id, call);
  }

  kube::Result<Reply> Send(const PolicyRemoval& removal, const CallOptions& call) {
    const kube::Result<kube::api::Resource> resource = ResourceFor(*removal.copy);
    return resource ? Delete(*resource, removal.copy->id, call) : resource.error();
  }

  kube::Result<Reply> Delete(const kube::api::Resource& resource, const kube::api::Identity& id,
                             const CallOptions& call) const {
    const kube::Result<void> deleted =
        client_.Delete({resource, id.ns, id.name}, {.preconditions = {id.uid}}, call);
    if (!deleted && deleted.error().code != ErrorCode::kNotFound) return deleted.error();
    return Reply();
  }

  kube::Result<kube::api::Resource> ResourceFor(const Policy& policy) {
    const kube::Result<ServedKinds> served = discovery_.Served(kube::Duration::max());
    if (!served) return served.error();
    const auto found = served->find(policy.kind->plural);
    if (found == served->end())
      return kube::Error{ErrorCode::kNotFound, "the server no longer has that kind", 404};
    return found->second;
  }

  const kube::client::Client client_;
  const kube::cache::InformerOptions defaults_;
  // A worker must not sleep through a 429. The retry policy obeys the server's Retry-After.
  const CallOptions call_;
  Discovery discovery_;
  kube::Mutex mutex_;
  std::map<std::string, std::weak_ptr<NamespaceWatch>> watches_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace

std::unique_ptr<NetworkApi> MakeServerNetwork(kube::client::Client client,
                                              kube::cache::InformerOptions defaults,
                                              std::stop_token stop) {
  return std::make_unique<ServerNetwork>(std::move(client), std::move(defaults), std::move(stop));
}

}  // namespace deployment_controller::traffic

#include "test/simulation/model/model_network.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <variant>

#include "apps/meta.h"
#include "test/simulation/model/gateway.h"
#include "traffic/freshness.h"

namespace deployment_controller::simulation {
namespace {

using traffic::Reply;

kube::Error Missing() { return {kube::ErrorCode::kNotFound, "not found", 404}; }
kube::Error Outdated() { return {kube::ErrorCode::kConflict, "conflict", 409}; }

class ModelNamespaceWatch final : public traffic::NamespaceWatch {
 public:
  ModelNamespaceWatch(ModelNetwork& network, std::string ns)
      : network_(network), ns_(std::move(ns)) {}
  std::optional<traffic::Network> Read(const std::set<rollout::RouteKind>& /*kinds*/) override {
    return network_.Watched(ns_);
  }
  // A history decides when events arrive, so a pass that is ahead of them asks the server.
  bool AwaitEvents() override { return false; }

 private:
  ModelNetwork& network_;
  const std::string ns_;
};

void SetRecord(const auto& edit, traffic::Records& records) {
  records.erase(edit.deployment);
  if (edit.record) records.emplace(edit.deployment, *edit.record);
}

}  // namespace

traffic::Network NetworkOf(const World& world, const std::string& ns) {
  traffic::Network network;
  for (const HttpRouteRecord& each : world.server.routes.rows) {
    if (each.object.id.ns == ns)
      network.routes.push_back(std::make_shared<traffic::Route>(each.object));
  }
  for (const ServiceRecord& each : world.server.services.rows) {
    if (each.object.id.ns == ns)
      network.services[each.object.id.name] = std::make_shared<traffic::Service>(each.object);
  }
  for (const SliceRecord& each : world.server.slices.rows) {
    if (each.object.id.ns == ns)
      network.slices.push_back(std::make_shared<traffic::EndpointSlice>(each.object));
  }
  return network;
}

ModelNetwork::ModelNetwork(World& world, ModelCluster& cluster, Referee& referee)
    : routes(world, world.server.routes),
      services(world, world.server.services),
      slices(world, world.server.slices),
      world_(world),
      cluster_(cluster),
      referee_(referee) {
  ForEachWatch([this](auto& watch) {
    const auto tell = [this](const auto& object) {
      if (listener_)
        listener_(
            object.id.ns, requires { object.rules; } ? "" : object.id.name);
    };
    watch.informer.AddEventHandler(
        {.on_add = tell,
         .on_update = [tell](const auto&, const auto& after) { tell(after); },
         .on_delete = [tell](const auto& last, bool) { tell(last); }});
  });
}

kube::Result<std::vector<traffic::Holding>> ModelNetwork::ListHoldings() {
  std::vector<traffic::Holding> holdings;
  for (const HttpRouteRecord& each : world_.server.routes.rows) {
    for (const auto& [name, record] : each.object.records)
      holdings.push_back({each.object.id.ns + '/' + name});
  }
  for (const ServiceRecord& each : world_.server.services.rows) {
    const traffic::Service& service = each.object;
    for (const auto& [name, record] : service.records)
      holdings.push_back({service.id.ns + '/' + name, rollout::RouteKind::kService});
    if (service.mark)
      holdings.push_back(
          {service.id.ns + '/' + service.mark->deployment, rollout::RouteKind::kService});
  }
  return holdings;
}

std::shared_ptr<traffic::NamespaceWatch> ModelNetwork::Watch(const std::string& ns,
                                                             Listener listener) {
  listener_ = std::move(listener);
  // A watch begins with a list.
  ForEachWatch([](auto& watch) { watch.Relist(); });
  return std::make_shared<ModelNamespaceWatch>(*this, ns);
}

traffic::Network ModelNetwork::Watched(const std::string& ns) {
  traffic::Network network;
  network.positions = {
      {WatchedRoute::kResource.plural, routes.informer.lister().position().version},
      {WatchedService::kResource.plural, services.informer.lister().position().version}};
  for (const auto& each : routes.informer.lister().InNamespace(ns)) network.routes.push_back(each);
  for (const auto& each : services.informer.lister().InNamespace(ns))
    network.services[each->id.name] = each;
  for (const auto& each : slices.informer.lister().InNamespace(ns)) network.slices.push_back(each);
  referee_.view().ShowNetwork(network);
  return network;
}

kube::Result<traffic::Network> ModelNetwork::Read(const traffic::Subject& subject,
                                                  const std::set<rollout::RouteKind>& /*kinds*/) {
  traffic::Network network;
  const kube::Result<void> done = cluster_.Send("list", "routes", [&]() -> kube::Result<void> {
    world_.journal.Note("controller", "lists the routes and Services");
    network = NetworkOf(world_, subject.ns);
    return {};
  });
  if (!done) return done.error();
  referee_.view().ShowNetwork(network);
  return network;
}

kube::Result<Reply> ModelNetwork::Make(const traffic::Change& change, bool /*dry_run*/) {
  ++cluster_.other_writes;
  referee_.yielding().WritingRoute(traffic::ObjectOf(change).id.ns, referee_.view().LacksASide());
  kube::Result<Reply> reply = Missing();
  const kube::Result<void> done =
      cluster_.Send("write", traffic::ObjectOf(change).id.name, [&]() -> kube::Result<void> {
        reply = std::visit([this](const auto& each) { return Serve(each); }, change);
        return reply ? kube::Result<void>() : reply.error();
      });
  if (!done) return done.error();
  traffic::Network shown = referee_.view().network();
  traffic::Apply(change, *reply, shown);
  referee_.view().ShowNetwork(std::move(shown));
  return reply;
}

kube::Result<Reply> ModelNetwork::Serve(const traffic::RouteEdit& edit) {
  HttpRouteRecord* record = world_.server.routes.Find(edit.route->id.ns, edit.route->id.name);
  if (record == nullptr) return Missing();
  if (record->object.id != edit.route->id) return Outdated();
  SetRecord(edit, record->object.records);
  CommitRules(world_, *record, edit.rules, {"controller", "patches"}, edit.testers);
  if (edit.ChangesRules()) referee_.RulesWritten(*edit.route, *record);
  return Reply(static_cast<const traffic::Route&>(record->object));
}

kube::Result<Reply> ModelNetwork::Serve(const traffic::SelectorEdit& edit) {
  ServiceRecord* record = world_.server.services.Find(edit.service->id.ns, edit.service->id.name);
  if (record == nullptr) return Missing();
  if (record->object.id != edit.service->id) return Outdated();
  SetRecord(edit, record->object.records);
  record->object.selector = edit.selector;
  world_.server.services.Commit(*record, {"controller", "patches"});
  if (edit.selector != edit.service->selector) referee_.SelectorWritten(*edit.service, *record);
  return Reply(static_cast<const traffic::Service&>(record->object));
}

kube::Result<Reply> ModelNetwork::Serve(const traffic::TwinWrite& write) {
  Table<ServiceRecord>& table = world_.server.services;
  ServiceRecord* record = table.Find(write.wanted.id.ns, write.wanted.id.name);
  if (!write.existing && record != nullptr)
    return kube::Error{kube::ErrorCode::kAlreadyExists, "already exists", 409};
  if (write.existing && record == nullptr) return Missing();
  if (write.existing && record->object.id != write.existing->id) return Outdated();
  WatchedService twin{write.wanted};
  twin.labels.Set(traffic::kInUseLabel, "true");
  if (record == nullptr) {
    record = &table.Add({std::move(twin), write.owner}, {"controller", "creates"});
  } else {
    twin.id = record->object.id;
    record->object = std::move(twin);
    table.Commit(*record, {"controller", "patches"});
  }
  return Reply(static_cast<const traffic::Service&>(record->object));
}

kube::Result<Reply> ModelNetwork::Serve(const traffic::TwinRemoval& removal) {
  if (ServiceRecord* record = world_.server.services.Find(removal.twin->id.uid)) {
    referee_.traffic().Deleting(*record);
    world_.server.services.Remove(*record, {"controller", "deletes"});
  }
  return Reply();
}

}  // namespace deployment_controller::simulation

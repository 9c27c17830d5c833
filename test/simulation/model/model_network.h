#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "test/simulation/model/model_cluster.h"
#include "test/simulation/model/referee.h"
#include "test/simulation/model/watch.h"
#include "traffic/network_api.h"

namespace deployment_controller::simulation {

// One process's way to the model's routes and Services. Its requests meet the cluster's faults. The
// model has no policies, and no other workload.
class ModelNetwork final : public traffic::NetworkApi {
 public:
  ModelNetwork(World& world, ModelCluster& cluster, Referee& referee);

  kube::Result<std::vector<traffic::Holding>> ListHoldings() override;
  // No colleague of the model brings an object back after its release has ended.
  std::shared_ptr<void> WatchHoldings(
      std::function<void(const traffic::Holding&)> /*found*/) override {
    return nullptr;
  }
  std::shared_ptr<traffic::NamespaceWatch> Watch(const std::string& ns, Listener listener) override;
  kube::Result<traffic::Network> Read(const traffic::Subject& subject,
                                      const std::set<rollout::RouteKind>& kinds) override;
  kube::Result<traffic::Reply> Make(const traffic::Change& change, bool dry_run) override;
  kube::Result<std::map<std::string, std::string>> ListWorkloads(
      const traffic::Subject& /*subject*/, const apps::StringMap& /*selector*/) override {
    return std::map<std::string, std::string>();
  }
  kube::Result<traffic::KnownPorts> ListPorts(const traffic::Subject& /*subject*/) override {
    return traffic::KnownPorts();
  }
  std::vector<std::string> ListPodCounters(const traffic::Subject& /*subject*/) override {
    return {};
  }

  // What the watches have brought.
  traffic::Network Watched(const std::string& ns);

  void ForEachWatch(const auto& visit) {
    visit(routes);
    visit(services);
    visit(slices);
  }

  simulation::Watch<HttpRouteRecord> routes;
  simulation::Watch<ServiceRecord> services;
  simulation::Watch<SliceRecord> slices;

 private:
  kube::Result<traffic::Reply> Serve(const traffic::RouteEdit& edit);
  kube::Result<traffic::Reply> Serve(const traffic::SelectorEdit& edit);
  kube::Result<traffic::Reply> Serve(const traffic::TwinWrite& write);
  kube::Result<traffic::Reply> Serve(const traffic::TwinRemoval& removal);
  kube::Result<traffic::Reply> Serve(const auto& /*policy*/) {
    return kube::Error{.message = "the model has no policies"};
  }

  World& world_;
  ModelCluster& cluster_;
  Referee& referee_;
  Listener listener_;
};

// The namespace's objects as the server has them.
traffic::Network NetworkOf(const World& world, const std::string& ns);

}  // namespace deployment_controller::simulation

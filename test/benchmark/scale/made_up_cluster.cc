#include "test/benchmark/scale/made_up_cluster.h"

namespace deployment_controller::bench {
namespace {

constexpr int kChangingOneIn = 5;

std::string UidFor(Kind kind, int index, int epoch = 0) {
  return UidOf((epoch * uint64_t{5} + static_cast<uint64_t>(kind)) * 10'000'000 + index);
}

int LastChange(int service, int epoch) { return service % kChangingOneIn == 0 ? epoch : 0; }

}  // namespace

int MadeUpCluster::Count(Kind kind) const {
  if (kind == Kind::kDeployment) return deployments;
  if (kind == Kind::kPod) return deployments * Service::kReplicas + job_pods;
  if (kind == Kind::kConfigMap)
    return deployments * Service::ConfigMapCount(settings) + unused_config_maps;
  if (kind == Kind::kNamespace) {
    return (deployments + deployments_per_namespace - 1) / deployments_per_namespace;
  }
  return deployments * Service::kRevisions + strangers;
}

Service MadeUpCluster::ServiceAt(int index) const {
  const int team = index < deployments ? index / deployments_per_namespace : 0;
  Service service("storefront-production-" + std::to_string(10'000 + team), index);
  service.held_since = held_since;
  service.settings = settings;
  return service;
}

std::string MadeUpCluster::ConfigMapAt(int index) const {
  const Stored stored{UidFor(Kind::kConfigMap, index), VersionOfEpoch(0)};
  const int each = Service::ConfigMapCount(settings);
  if (index >= deployments * each) {
    return ServiceAt(index % deployments).UnusedConfigMap(index, bytes_of_each_unused, stored);
  }
  std::vector<std::string> replica_sets(Service::kRevisions);
  int next = index / each * Service::kRevisions;
  for (std::string& uid : replica_sets) uid = UidFor(Kind::kReplicaSet, next++);
  return ServiceAt(index / each).ConfigMap(index % each, replica_sets, stored);
}

std::string MadeUpCluster::TouchedDeployment(int index, int64_t version) const {
  return ServiceAt(index).Deployment({UidFor(Kind::kDeployment, index), version});
}

std::string MadeUpCluster::Object(Kind kind, int index, int epoch) const {
  if (kind == Kind::kConfigMap) return ConfigMapAt(index);
  if (kind == Kind::kDeployment) {
    return TouchedDeployment(index, VersionOfEpoch(LastChange(index, epoch)));
  }
  if (kind == Kind::kNamespace) {
    return ServiceAt(index * deployments_per_namespace)
        .Namespace({UidFor(kind, index), VersionOfEpoch(0)});
  }
  if (kind == Kind::kPod && index >= deployments * Service::kReplicas) {
    const int born = LastChange(index, epoch);
    return ServiceAt(index % deployments)
        .JobPod(born * Count(kind) + index, {UidFor(kind, index, born), VersionOfEpoch(born)});
  }
  if (kind == Kind::kPod) {
    const int born = LastChange(index / Service::kReplicas, epoch);
    const int number = born * Service::kReplicas + index % Service::kReplicas;
    const Service service = ServiceAt(index / Service::kReplicas);
    const int owner =
        index / Service::kReplicas * Service::kRevisions + service.RevisionOfPod(number) - 1;
    return service.Pod(number, UidFor(Kind::kReplicaSet, owner),
                       {UidFor(kind, index, born), VersionOfEpoch(born)});
  }

  const int service = index / Service::kRevisions;
  const bool orphan = service >= deployments && index % 2 == 0;
  return ServiceAt(service).ReplicaSet(
      index % Service::kRevisions + 1, orphan ? "" : UidFor(Kind::kDeployment, service),
      {UidFor(kind, index), VersionOfEpoch(LastChange(service, epoch))});
}

}  // namespace deployment_controller::bench

#include <algorithm>

#include "apps/pod.h"
#include "apps/replica_set.h"
#include "test/benchmark/compare/arena.h"
#include "test/benchmark/compare/scenarios.h"
#include "test/support/cluster/usage.h"

namespace deployment_controller::bench {
namespace {

constexpr int kDeploymentsPerNamespace = 50;
constexpr int kMostPodUpdates = 1000;

Service SettledService(int index) {
  return {"team-" + std::to_string(index / kDeploymentsPerNamespace), index};
}

// Returns its UID.
template <typename T>
std::string CreateWithStatus(const Arena& arena, const std::string& ns, const std::string& object) {
  const kube::Result<T> created = T::Decode(arena.Create(T::kResource, ns, object));
  arena.SetStatus(T::kResource, ns, created->id.name, object);
  return created->id.uid.ToString();
}

// Returns the UID of the pods' owner.
std::string StoreService(const Arena& arena, const Service& service) {
  const std::string deployment =
      CreateWithStatus<apps::Deployment>(arena, service.ns, service.Deployment());
  std::string replica_set;
  for (int revision = 1; revision <= Service::kRevisions; ++revision) {
    replica_set = CreateWithStatus<apps::ReplicaSet>(arena, service.ns,
                                                     service.ReplicaSet(revision, deployment));
  }
  for (int pod = 0; pod < Service::kReplicas; ++pod) {
    CreateWithStatus<apps::Pod>(arena, service.ns, service.Pod(pod, replica_set));
  }
  return replica_set;
}

}  // namespace

void MeasureSettledCluster(int deployments, int rounds, Figures& figures) {
  Arena arena;
  for (int index = 0; index < deployments; index += kDeploymentsPerNamespace) {
    arena.plane().CreateNamespace(SettledService(index).ns);
  }
  std::vector<std::string> pod_owners(deployments);
  InParallel(deployments,
             [&](int index) { pod_owners[index] = StoreService(arena, SettledService(index)); });

  // The probe gets its ReplicaSet, and the apiserver's caches catch up.
  arena.StartController(Side::kUpstream, kNeverReached);
  kube::test::AwaitIdle(arena.controller());

  const int updates = std::min(deployments * Service::kReplicas, kMostPodUpdates);
  int turn = 0;
  const auto update_pod = [&](int update) {
    const Service service = SettledService(update % deployments);
    const int pod = update / deployments;
    arena.SetStatus(
        apps::Pod::kResource, service.ns, service.PodName(pod),
        service.Pod(pod, pod_owners[update % deployments], {}, "turn " + std::to_string(turn)));
  };

  TakeTurns(rounds, [&](Side side) {
    ++turn;
    const double writes = arena.WritesBesideProbe();
    const double first_reconcile = arena.StartController(side, kNeverReached);
    const kube::test::Process& controller = arena.controller();
    kube::test::AwaitIdle(controller);
    const double start_cpu = kube::test::CpuSeconds(controller);

    InParallel(updates, update_pod);
    kube::test::AwaitIdle(controller);
    const double update_cpu = (kube::test::CpuSeconds(controller) - start_cpu) / updates;

    Record(figures, side, "Peak memory", kube::test::PeakResidentMib(controller), "MiB");
    Record(figures, side, "Start CPU", start_cpu * 1e3, "ms");
    Record(figures, side, "Start to first reconcile", first_reconcile * 1e3, "ms");
    Record(figures, side, "CPU for a pod update", update_cpu * 1e6, "µs");
    Record(figures, side, "Writes to settled objects", arena.WritesBesideProbe() - writes);
  });
}

}  // namespace deployment_controller::bench

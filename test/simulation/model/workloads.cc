#include "test/simulation/model/workloads.h"

#include <algorithm>

#include "test/simulation/model/config_maps.h"
#include "test/simulation/model/kubelets.h"

namespace deployment_controller::simulation {
namespace {

constexpr std::string_view kReplicaSetController = "replicasets";
constexpr std::string_view kCollector = "collector";

// Kubernetes deletes failed pods only when the cluster has too many of them.
constexpr int kMostFailedPods = 6;

std::vector<PodRecord*> RunningPods(World& world, const apps::ReplicaSet& owner) {
  std::vector<PodRecord*> running;
  for (PodRecord& pod : world.server.pods.rows) {
    if (pod.object.owner == owner.id.uid && pod.Running()) running.push_back(&pod);
  }
  return running;
}

void ManagePods(World& world, const ReplicaSetRecord& owner, int32_t size) {
  std::vector<PodRecord*> running = RunningPods(world, owner.object);
  for (auto count = std::ssize(running); count < size; ++count) {
    world.server.pods.Add(
        {.object = {.id = {owner.object.id.ns, "pod-" + std::to_string(++world.pods_created)},
                    .owner = owner.object.id.uid,
                    .unusual_owner_name = owner.object.id.name,
                    .unready_since = kube::api::ToTimestamp(world.clock.Wall())},
         .image = owner.stored.image},
        {kReplicaSetController, "creates"});
  }
  if (std::ssize(running) <= size) return;
  std::stable_partition(running.begin(), running.end(),
                        [](const PodRecord* pod) { return pod->available; });
  for (auto surplus = running.begin() + size; surplus != running.end(); ++surplus) {
    TerminatePod(world, **surplus, {kReplicaSetController, "deletes"});
  }
}

void ReportStatus(World& world, ReplicaSetRecord& record, int64_t generation) {
  apps::ReplicaSetStatus status{.observed_generation = generation};
  for (const PodRecord* pod : RunningPods(world, record.object)) {
    ++status.replicas;
    status.ready += pod->object.ready ? 1 : 0;
    status.available += pod->available ? 1 : 0;
  }
  if (status == record.object.status) return;
  record.object.status = status;
  world.server.replica_sets.Commit(record, {kReplicaSetController, "reports"});
}

void AdvanceSync(World& world, ReplicaSetRecord& record) {
  std::optional<Sync>& sync = record.sync;
  if (sync && sync->acted) {
    ReportStatus(world, record, sync->generation);
    sync.reset();
  } else if (sync && sync->MayStillAct(world.clock.Steady())) {
    ManagePods(world, record, sync->size);
    sync->acted = true;
  } else {
    sync = {record.object.size, record.object.generation, world.clock.Steady()};
  }
}

}  // namespace

void StepReplicaSetController(World& world) {
  if (auto* record = world.random.Among(world.server.replica_sets.rows))
    AdvanceSync(world, *record);
}

bool SyncReplicaSets(World& world) {
  const uint64_t before = world.server.version();
  for (ReplicaSetRecord& record : world.server.replica_sets.rows) {
    while (record.sync) AdvanceSync(world, record);
    ManagePods(world, record, record.object.size);
    ReportStatus(world, record, record.object.generation);
  }
  return world.server.version() != before;
}

bool CollectGarbage(World& world) {
  ApiServer& server = world.server;
  for (ReplicaSetRecord& each : server.replica_sets.rows) {
    if (each.object.owner.empty()) continue;
    const DeploymentRecord* owner = server.deployments.Find(each.object.owner);
    if (owner != nullptr && !owner->object.deleting) continue;
    if (owner != nullptr && owner->orphaning) {
      each.object.owner = {};
      server.replica_sets.Commit(each, {kCollector, "orphans"});
    } else {
      server.replica_sets.Remove(each, {kCollector, "deletes"});
    }
    return true;
  }
  for (DeploymentRecord& each : server.deployments.rows) {
    if (!each.object.deleting) continue;
    server.deployments.Remove(each, {kCollector, "deletes"});
    return true;
  }
  for (ServiceRecord& each : server.services.rows) {
    if (each.owner.empty() || server.replica_sets.Find(each.owner) != nullptr) continue;
    server.services.Remove(each, {kCollector, "deletes"});
    return true;
  }
  for (PodRecord& each : server.pods.rows) {
    if (!each.Running() || server.replica_sets.Find(each.object.owner) != nullptr) continue;
    TerminatePod(world, each, {kCollector, "deletes"});
    return true;
  }
  if (CollectConfigMap(world)) return true;
  const auto failed = [](const PodRecord& each) { return each.object.finished; };
  if (std::ranges::count_if(server.pods.rows, failed) <= kMostFailedPods) return false;
  server.pods.Remove(*std::ranges::find_if(server.pods.rows, failed), {kCollector, "deletes"});
  return true;
}

}  // namespace deployment_controller::simulation

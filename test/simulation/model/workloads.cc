#include "test/simulation/model/workloads.h"

#include <algorithm>

namespace deployment_controller::simulation {
namespace {

constexpr std::string_view kReplicaSetController = "replicasets";
constexpr std::string_view kKubelet = "kubelet";
constexpr std::string_view kCollector = "collector";
constexpr std::chrono::seconds kGracePeriod(2);

apps::Timestamp Now(const World& world) { return kube::api::ToTimestamp(world.clock.Wall()); }

void Terminate(World& world, PodRecord& pod, const Change& change) {
  pod.object.grace_ends = Now(world) + kGracePeriod;
  world.server.pods.Commit(pod, change);
}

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
        {.object = {.id = {owner.object.id.ns, "pod-" + std::to_string(world.server.version())},
                    .owner = owner.object.id.uid,
                    .unusual_owner_name = owner.object.id.name,
                    .unready_since = Now(world)},
         .broken = owner.stored.broken()},
        {kReplicaSetController, "creates"});
  }
  if (std::ssize(running) <= size) return;
  std::stable_partition(running.begin(), running.end(),
                        [](const PodRecord* pod) { return pod->available; });
  for (auto surplus = running.begin() + size; surplus != running.end(); ++surplus) {
    Terminate(world, **surplus, {kReplicaSetController, "deletes"});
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

void AdvancePod(World& world, PodRecord& pod) {
  static const auto cannot_pull = std::make_shared<const apps::Trouble>(
      apps::Trouble{apps::Trouble::Kind::kImagePull, "app", "not found"});
  Table<PodRecord>& pods = world.server.pods;
  if (pod.object.terminating()) return pods.Remove(pod, {kKubelet, "ends"});
  if (pod.object.finished) return;

  if (pod.broken) {
    if (pod.object.trouble) return;
    pod.object.trouble = cannot_pull;
    pods.Commit(pod, {kKubelet, "cannot pull"});
  } else if (pod.object.ready) {
    pod.available = true;
  } else {
    const ReplicaSetRecord* owner = world.server.replica_sets.Find(pod.object.owner);
    pod.available = owner != nullptr && owner->object.min_ready_seconds == 0;
    pod.object.ready = true;
    pod.object.unready_since = {};
    pods.Commit(pod, {kKubelet, "ready"});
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

bool RunKubelets(World& world, int percent) {
  const uint64_t before = world.server.version();
  bool matured = false;
  std::list<PodRecord>& pods = world.server.pods.rows;
  for (auto next = pods.begin(); next != pods.end();) {
    PodRecord& pod = *next++;
    if (!world.random.Percent(percent)) continue;
    matured = matured || (pod.object.ready && !pod.available);
    AdvancePod(world, pod);
  }
  return matured || world.server.version() != before;
}

void HarmPod(World& world) {
  PodRecord* pod = world.random.Among(world.server.pods.rows);
  if (pod == nullptr || pod->object.finished) return;
  const int harm = world.random.Below(3);
  if (harm == 0 && !pod->object.terminating()) {
    pod->evicted_at = world.server.version() + 1;
    return Terminate(world, *pod, {"user", "evicts"});
  }
  pod->available = pod->object.ready = false;
  pod->object.unready_since = Now(world);
  pod->object.finished = harm == 1;
  world.server.pods.Commit(*pod, {kKubelet, pod->object.finished ? "fails" : "unready"});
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
  for (PodRecord& each : server.pods.rows) {
    if (!each.Running() || server.replica_sets.Find(each.object.owner) != nullptr) continue;
    Terminate(world, each, {kCollector, "deletes"});
    return true;
  }
  return false;
}

}  // namespace deployment_controller::simulation

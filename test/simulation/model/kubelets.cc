#include "test/simulation/model/kubelets.h"
#include "test/simulation/model/config_maps.h"
#include "test/simulation/model/jobs.h"

namespace deployment_controller::simulation {
namespace {

using apps::Trouble;

constexpr std::string_view kKubelet = "kubelet";
constexpr std::chrono::seconds kGracePeriod(2);

// A container that runs this long after a crash counts as recovered.
constexpr std::chrono::seconds kProof(30);

constexpr int kRestartsOfALoop = 2;

apps::Timestamp Now(const World& world) { return kube::api::ToTimestamp(world.clock.Wall()); }

void ShowTrouble(World& world, PodRecord& pod, Trouble trouble, std::string_view verb) {
  if (pod.object.ready) pod.object.unready_since = Now(world);
  pod.available = pod.object.ready = false;
  pod.object.trouble = std::make_shared<const Trouble>(std::move(trouble));
  world.server.pods.Commit(pod, {kKubelet, verb});
}

void Evict(World& world, PodRecord& pod) {
  pod.object.finished = true;
  pod.object.unready_since = Now(world);
  ShowTrouble(world, pod, {Trouble::Kind::kFailed, "", "Evicted: the node was low on disk"},
              "evicts");
}

void TurnReady(World& world, PodRecord& pod, std::shared_ptr<const Trouble> earlier_crash = {}) {
  const ReplicaSetRecord* owner = world.server.replica_sets.Find(pod.object.owner);
  pod.available = owner != nullptr && owner->object.min_ready_seconds == 0;
  pod.object.ready = true;
  pod.object.unready_since = {};
  pod.object.trouble = std::move(earlier_crash);
  world.server.pods.Commit(pod, {kKubelet, "ready"});
}

Trouble ACrash() { return {Trouble::Kind::kCrash, "app", "exit code 1"}; }

void Crash(World& world, PodRecord& pod) {
  Trouble crash = ACrash();
  crash.backing_off = true;
  if (pod.restarts >= kRestartsOfALoop) crash.loop = Trouble::Loop::kBackingOff;
  ShowTrouble(world, pod, std::move(crash), pod.restarts >= kRestartsOfALoop ? "loops" : "crashes");
}

void AdvanceCrashingPod(World& world, PodRecord& pod) {
  if (pod.object.ready) return Crash(world, pod);
  if (!pod.object.trouble) return TurnReady(world, pod);
  if (!world.pods_flap) return;
  ++pod.restarts;
  if (world.has_plans && world.random.Percent(50)) return Crash(world, pod);
  Trouble crash = ACrash();
  crash.recovered_at = Now(world) + kProof;
  TurnReady(world, pod, std::make_shared<const Trouble>(std::move(crash)));
}

void AdvanceEvictedPod(World& world, PodRecord& pod) {
  if (pod.object.ready || (world.pods_flap && world.random.Percent(50))) {
    Evict(world, pod);
  } else if (world.pods_flap) {
    TurnReady(world, pod);
  } else if (!pod.object.trouble) {
    ShowTrouble(world, pod, {Trouble::Kind::kUnschedulable, "", "every node is low on disk"},
                "cannot schedule");
  }
}

void AdvancePod(World& world, PodRecord& pod) {
  if (pod.object.terminating()) return world.server.pods.Remove(pod, {kKubelet, "ends"});
  if (pod.object.finished) return;
  if (world.is_shop && !ReadConfigMaps(world, pod)) {
    if (!pod.object.trouble)
      ShowTrouble(world, pod, {Trouble::Kind::kContainerConfig, "app", "configmap not found"},
                  "lacks a ConfigMap");
    return;
  }
  if (pod.image == Template::kCrashingImage) return AdvanceCrashingPod(world, pod);
  if (pod.image == Template::kEvictedImage) return AdvanceEvictedPod(world, pod);

  if (pod.image == Template::kBrokenImage) {
    if (pod.object.trouble) return;
    ShowTrouble(world, pod, {Trouble::Kind::kImagePull, "app", "not found"}, "cannot pull");
  } else if (pod.object.ready) {
    pod.available = true;
  } else if (pod.object.trouble && pod.object.trouble->loop == Trouble::Loop::kBackingOff) {
    Trouble crash = ACrash();
    crash.loop = Trouble::Loop::kRetrying;
    ShowTrouble(world, pod, std::move(crash), "retries");
  } else {
    TurnReady(world, pod);
  }
}

}  // namespace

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
  RunJobs(world, percent);
  return matured || world.server.version() != before;
}

void StartPod(World& world, PodRecord& pod) {
  TurnReady(world, pod);
  pod.available = true;
}

void FailProbe(World& world, PodRecord& pod) {
  ShowTrouble(world, pod,
              {.kind = Trouble::Kind::kUnready, .unready = {.container = "app", .was_ready = true}},
              "unready");
}

void TerminatePod(World& world, PodRecord& pod, const Change& change) {
  pod.object.grace_ends = Now(world) + kGracePeriod;
  world.server.pods.Commit(pod, change);
}

void HarmPod(World& world) {
  PodRecord* pod = world.random.Among(world.server.pods.rows);
  if (pod == nullptr || pod->object.finished) return;
  const int harm = world.random.Below(world.has_plans ? 5 : 3);
  const bool works = pod->object.ready && !Template{pod->image}.fails();
  if (harm == 0 && !pod->object.terminating()) {
    pod->deleted_by_user_at = world.server.version() + 1;
    TerminatePod(world, *pod, {"user", "deletes"});
  } else if (harm == 1) {
    Evict(world, *pod);
  } else if (works && harm > 2) {
    pod->restarts += kRestartsOfALoop;
    Crash(world, *pod);
  } else if (works) {
    FailProbe(world, *pod);
  }
}

}  // namespace deployment_controller::simulation

#include "test/simulation/histories/flapping.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "rollout/records/conditions.h"
#include "rollout/records/policy.h"
#include "test/simulation/histories/settled.h"
#include "test/simulation/model/kubelets.h"
#include "test/simulation/model/release_manager.h"
#include "test/simulation/model/user.h"

namespace deployment_controller::simulation {
namespace {

// One round lasts half of the deadline, so Kubernetes' own rule would renew the deadline for ever.
constexpr int kRounds = 24;

// This allows for a pod's grace period, for timestamps in whole seconds, and for a status write
// that keeps its distance from the previous one.
constexpr std::chrono::seconds kSlack(4);

// Measures for how long a rollout has had replicas without reaching a new high.
class Stopwatch {
 public:
  Stopwatch(World& world, const DeploymentRecord& deployment)
      : world_(world), deployment_(deployment), timed_(deployment.meaning) {}

  void NoteCounts() {
    const bool is_undone = std::exchange(timed_, deployment_.meaning) != deployment_.meaning;
    ReplicaSetRecord* latest = LatestRevision(world_, deployment_.object);
    const Announcement said = AnnouncementOf(deployment_.object);
    const bool same_step = std::get<0>(place_) == said.revision && std::get<1>(place_) == said.step;
    const PlanPlace place(said.revision, said.step,
                          said.IsHold() || (same_step && std::get<2>(place_)));
    if (std::exchange(place_, place) != place || is_undone) {
      Reset();
      advanced_ = true;  // The part of this round that came before does not count.
    }
    Counts counts{};
    for (const ReplicaSetRecord* each : world_.server.ClaimedBy(deployment_.object)) {
      const apps::ReplicaSetStatus& status = each->object.status;
      // Of two ReplicaSets with the present template, the latest revision counts.
      if (each->StandsFor(timed_) && (each == latest || !latest->StandsFor(timed_))) {
        counts = {status.replicas, status.ready, status.available, counts[3], counts[4]};
      } else {
        counts[3] -= status.replicas;
      }
      // A version from before the plan has not been proven under it.
      const bool is_stable = (each->proven || !each->account.gated) &&
                             each->object.id.name == LastGoodOf(deployment_.object);
      if (!said.reason.empty() && !is_stable) counts[4] -= each->object.size;
    }
    if (!highs_) highs_ = counts;
    for (size_t i = 0; i < counts.size(); ++i) {
      if (counts.at(i) <= highs_->at(i)) continue;
      highs_->at(i) = counts.at(i);
      stood_still_ = {};
      advanced_ = true;
    }
  }

  void EndRound(kube::Duration round) {
    NoteCounts();
    const int32_t replicas = deployment_.object.replicas;
    rescaled_ = std::exchange(replicas_, replicas) != replicas || rescaled_;
    if (ScalingLooksLikeAnEdit()) return Reset();
    if (deployment_.object.replicas == 0) return;
    if (!DeadlineRuns()) return Reset();
    if (IsHeld()) return;
    // While stable is down, only a command aborts a canary that serves.
    if (StableMayBeDown(world_, deployment_.object)) return Reset();
    if (!std::exchange(advanced_, false)) stood_still_ += round;
    // Before a step's first pod starts, its route may have to drain four times.
    const bool routed = deployment_.object.annotations.Find(rollout::kRoute).has_value();
    world_.journal.Require(stood_still_ <= *deployment_.object.deadline + kSlack +
                                               (routed ? 4 : 0) * world_.drain_time,
                           "only a new high puts the deadline off", deployment_);
  }

 private:
  // The updated, ready and available pods of the present template, and minus the older pods. Under
  // a plan, the last is minus the replicas of all versions but stable.
  using Counts = std::array<int32_t, 5>;

  // The revision and the step that the status shows, and whether its hold has begun. The deadline
  // starts afresh when one of them changes.
  using PlanPlace = std::tuple<int64_t, int64_t, bool>;

  // The deadline stands still during a hold, and its interruptions add up. They are forgiven after
  // a change of replicas, and once the step has been held for as long as the deadline.
  bool IsHeld() {
    const std::string_view reason = CanaryReasonOf(deployment_.object);
    rounds_held_ =
        reason == "Baking" || reason == "AwaitingPromotion" || reason == "AwaitingEvidence"
            ? rounds_held_ + 1
            : 0;
    if (rounds_held_ == 0) return false;
    if (std::exchange(rescaled_, false) || rounds_held_ >= 2) Reset();
    return true;
  }

  void Reset() {
    highs_.reset();
    stood_still_ = {};
  }

  // Without a ReplicaSet to compare with, the other apiserver's rendering passes for a new
  // template.
  bool ScalingLooksLikeAnEdit() const {
    const auto present = [&](const ReplicaSetRecord* each) { return each->StandsFor(timed_); };
    return world_.server.mixed() &&
           std::ranges::none_of(world_.server.ClaimedBy(deployment_.object), present);
  }

  bool DeadlineRuns() const {
    const apps::Deployment& object = deployment_.object;
    const std::string_view reason = ProgressingReasonOf(object);
    const bool guarded =
        object.annotations.Find(rollout::kOnFailure) || !CanaryReasonOf(object).empty();
    return guarded && object.deadline && !object.paused && reason != rollout::kTimedOut &&
           reason != rollout::kNewReplicaSetAvailable;
  }

  World& world_;
  const DeploymentRecord& deployment_;
  Template timed_;
  PlanPlace place_;
  int32_t replicas_ = 0;
  bool rescaled_ = false;  // Replicas has changed since the last round of a hold.
  int rounds_held_ = 0;    // For how many rounds in a row a step has been held.
  std::optional<Counts> highs_;
  bool advanced_ = false;  // The present round has brought a new high.
  kube::Duration stood_still_{};
};

// Makes a pod of the canary unready if its step is being held. Returns whether it has.
bool InterruptHold(World& world, const apps::Deployment& deployment) {
  const std::string_view reason = CanaryReasonOf(deployment);
  if (reason != "Baking" && reason != "AwaitingPromotion") return false;
  const ReplicaSetRecord* canary = LatestRevision(world, deployment);
  for (PodRecord& pod : world.server.pods.rows) {
    if (canary == nullptr || pod.object.owner != canary->object.id.uid) continue;
    if (!pod.Running() || !pod.available || Template{pod.image}.fails()) continue;
    FailProbe(world, pod);
    return true;
  }
  return false;
}

}  // namespace

void PlayFlapping(Stage& stage) {
  World& world = stage.world;
  DeploymentRecord* deployment = LiveDeployment(world, stage.namespaces.front());
  if (deployment == nullptr || !deployment->object.deadline) return;
  world.journal.Note("simulator", "the flapping begins");
  // Most rollouts get on-failure, since the rule is about those. Draining pods give a flapping
  // autoscaler one more way to put the deadline off.
  apps::StringMap& annotations = deployment->object.annotations;
  if (world.random.Percent(50)) annotations.Set(rollout::kOnFailure, "restore");
  if (world.random.Percent(40))
    annotations.Set(rollout::kPodReplacementPolicy, "TerminationComplete");
  EditTemplate(world, *deployment);

  const bool autoscaled = world.random.Percent(60);
  const int32_t fewest = world.random.Below(2);
  // Chance alone seldom interrupts a hold again and again.
  const bool interrupts = world.has_plans && world.random.Percent(40);
  const kube::Duration round = *deployment->object.deadline / 2;
  // After a jump back, the grace period of a pod that was already terminating ends that much later.
  kube::SteadyTime start = stage.clock_catches_up_at;
  for (const PodRecord& pod : world.server.pods.rows) {
    if (pod.object.terminating())
      start = std::max(
          start, world.clock.Steady() + (pod.object.grace_ends - world.clock.Wall()) - kSlack);
  }
  Stopwatch stopwatch(world, *deployment);
  for (int left = kRounds; left > 0 && !stage.Broken(); --left) {
    stage.RunFor(round, [&] { stopwatch.NoteCounts(); });
    stopwatch.EndRound(std::clamp<kube::Duration>(world.clock.Steady() - start, {}, round));
    if (!interrupts || !InterruptHold(world, deployment->object))
      RunKubelets(world, interrupts ? 100 : 70);
    if (autoscaled) Autoscale(world, *deployment, fewest);
  }
}

}  // namespace deployment_controller::simulation

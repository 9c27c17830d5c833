#include "test/simulation/model/referee.h"

#include <algorithm>

#include "rollout/annotations.h"
#include "rollout/conditions.h"
#include "rollout/policy.h"

namespace deployment_controller::simulation {

void Referee::BeginPass() {
  pass_began_ = kube::api::ToTimestamp(world_.clock.Wall());
  shown_.clear();
  pods_listed_at_.reset();
  spec_.id.uid = {};
}

void Referee::Show(const apps::Deployment& deployment) {
  if (!spec_.id.uid.empty() && spec_.id.uid != deployment.id.uid) return;
  spec_ = deployment;
}

void Referee::Show(const apps::ReplicaSet& replica_set) {
  auto known = std::ranges::find(shown_, replica_set.id.uid, &ShownReplicaSet::uid);
  if (!Claims(spec_, replica_set)) {
    if (known != shown_.end()) shown_.erase(known);
    return;
  }
  if (known == shown_.end()) known = shown_.insert(known, {replica_set.id.uid});
  known->size = replica_set.size;
  known->available = replica_set.status.available;
  known->sized_for = rollout::ReplicaAnnotation(replica_set, rollout::kDesiredReplicas);
  if (spec_.replicas == 0 || known->available != spec_.replicas) return;
  if (auto* record = world_.server.replica_sets.Find(known->uid)) record->seen_serving = true;
}

void Referee::NoticeScalingEvent() {
  const auto outdated = [&](const ShownReplicaSet& each) {
    return each.size > 0 && each.sized_for != spec_.replicas;
  };
  if (std::ranges::none_of(shown_, outdated)) return;
  for (ShownReplicaSet& each : shown_) each.may_scale = true;
}

void Referee::Created(const ReplicaSetRecord& created) {
  CheckViewMovesForward();
  for (const ReplicaSetRecord* other : world_.server.ClaimedBy(spec_)) {
    journal_.Require(
        other == &created || other->unrecognizable || !other->StandsFor(created.submitted),
        "one ReplicaSet per template", *other);
  }
  if (created.object.size > 0) CheckGrowth(created, 0);
}

void Referee::Patched(const apps::ReplicaSet& before, const ReplicaSetRecord& after) {
  CheckViewMovesForward();
  journal_.Require(before.annotations.Get(rollout::kRevision) ==
                           after.object.annotations.Get(rollout::kRevision) ||
                       after.StandsFor(MeaningOf(spec_.digest)),
                   "only the present template's revision changes");

  NoticeScalingEvent();
  const auto shown = std::ranges::find(shown_, before.id.uid, &ShownReplicaSet::uid);
  if (after.object.size == before.size) return;
  const bool scaling = shown != shown_.end() && std::exchange(shown->may_scale, false);
  if (after.object.size > before.size) {
    CheckGrowth(after, before.size);
  } else if (!scaling && !spec_.paused && !spec_.recreate) {
    CheckFloor(after.object, before.size);
  }
}

void Referee::CheckViewMovesForward() {
  DeploymentRecord* record = world_.server.deployments.Find(spec_.id.uid);
  if (record == nullptr) return;
  journal_.Require(spec_.generation >= record->acted_generation,
                   "no write rests on an older spec than the one before it", "generation ",
                   spec_.generation, " after ", record->acted_generation);
  record->acted_generation = spec_.generation;
}

// The most that it can have at once if nobody writes to it again.
int64_t Referee::PodsToExpect(const ReplicaSetRecord& owner) const {
  int32_t running = 0;
  int32_t terminating = 0;
  for (const PodRecord& pod : world_.server.pods.rows) {
    const bool evicted_unseen = pods_listed_at_ && pod.evicted_at > *pods_listed_at_;
    if (pod.object.owner != owner.object.id.uid || pod.object.finished || evicted_unseen) continue;
    ++(pod.object.terminating() ? terminating : running);
  }
  const bool in_flight = owner.sync && owner.sync->MayStillAct(world_.clock.Steady());
  return std::max({running, owner.object.size, in_flight ? owner.sync->size : 0}) + terminating;
}

void Referee::CheckGrowth(const ReplicaSetRecord& grown, int32_t from) {
  int64_t sizes = 0;
  int64_t pods = 0;
  for (const ReplicaSetRecord* each : world_.server.ClaimedBy(spec_)) {
    sizes += each->object.size;
    pods += PodsToExpect(*each);
    // One that runs already can have pods beside another's only since a change of strategy.
    if (spec_.recreate && each != &grown) {
      journal_.Require((from == 0 ? PodsToExpect(*each) : each->object.size) == 0,
                       "Recreate never overlaps versions", *each);
    }
  }
  const int64_t ceiling = CeilingOf(spec_);
  journal_.Require(sizes <= ceiling, "the surge ceiling", sizes, " replicas, ", ceiling,
                   " allowed");
  journal_.Require(pods <= ceiling || !spec_.annotations.Find(rollout::kPodReplacementPolicy),
                   "terminating pods count against the ceiling", pods, " pods, ", ceiling,
                   " allowed");
}

void Referee::CheckFloor(const apps::ReplicaSet& shrunk, int32_t from) {
  int64_t left = 0;
  bool cuts_available = false;
  for (const ShownReplicaSet& each : shown_) {
    const ReplicaSetRecord* record = world_.server.replica_sets.Find(each.uid);
    left += std::min(each.available, record != nullptr ? record->object.size : each.size);
    if (each.uid == shrunk.id.uid) cuts_available = std::min(each.available, from) > shrunk.size;
  }
  journal_.Require(!cuts_available || left >= FloorOf(spec_), "the availability floor", left,
                   " available, ", FloorOf(spec_), " needed");
}

void Referee::Deleting(const ReplicaSetRecord& doomed) {
  CheckViewMovesForward();
  journal_.Require(doomed.object.size == 0, "only empty ReplicaSets are deleted", doomed);
  const DeploymentRecord* record = world_.server.deployments.Find(spec_.id.uid);
  // A later success, which the status is yet to show, takes its place.
  const bool superseded =
      std::ranges::any_of(world_.server.ClaimedBy(spec_),
                          [&](const auto* each) { return each != &doomed && each->seen_serving; });
  if (record == nullptr || superseded || !spec_.annotations.Find(rollout::kOnFailure)) return;
  journal_.Require(LastGoodOf(record->object) != doomed.object.id.name,
                   "the last good revision is kept", doomed);
}

void Referee::RollingBack(DeploymentRecord& deployment, const rollout::RollBack& edit) {
  const apps::Deployment& object = deployment.object;
  deployment.acted_generation = object.generation + 1;
  journal_.Require(!object.paused, "no rollback while paused");
  if (object.annotations.Find(rollout::kRollbackTo)) return;

  journal_.Require(object.annotations.Get(rollout::kOnFailure) == "undo",
                   "the spec is edited only on request");
  journal_.Require(ProgressingReasonOf(object) == rollout::kTimedOut &&
                       SameVersion(object, deployment.progressing_template, deployment.meaning),
                   "one undo for each failure");
  const ReplicaSetRecord* source = world_.server.replica_sets.Find(object.id.ns, edit.name);
  journal_.Require(source != nullptr && !source->stored.broken(),
                   "undo returns to a good revision");
}

void Referee::Reported(const apps::Deployment& before, DeploymentRecord& after) {
  if (after.object.deleting) return;
  if (!after.object.paused) CheckProgressing(after);
  if (after.object.annotations.Find(rollout::kOnFailure)) CheckLastGood(before, after);
}

bool Referee::SameVersion(const apps::Deployment& deployment, const Template& a,
                          const Template& b) const {
  const auto is_both = [&](const auto* each) { return each->StandsFor(a) && each->StandsFor(b); };
  return a == b || std::ranges::any_of(world_.server.ClaimedBy(deployment), is_both);
}

void Referee::CheckProgressing(DeploymentRecord& after) {
  const apps::Deployment& object = after.object;
  const Template progressing_template = std::exchange(after.progressing_template, after.meaning);
  const apps::Condition* progressing =
      FindCondition(object.status.conditions, rollout::kProgressing);
  if (progressing == nullptr || SameVersion(object, progressing_template, after.meaning)) return;

  const bool success = progressing->reason == rollout::kNewReplicaSetAvailable;
  journal_.Require(progressing->reason != rollout::kTimedOut && (!success || ShowsComplete(object)),
                   "a new template never inherits a result", "it was about ", progressing_template);
  journal_.Require(success || progressing->updated >= pass_began_,
                   "a new template restarts the deadline");
}

void Referee::CheckLastGood(const apps::Deployment& before, DeploymentRecord& after) {
  const apps::Deployment& object = after.object;
  Table<ReplicaSetRecord>& replica_sets = world_.server.replica_sets;
  const kube::api::Uid previous = std::exchange(after.last_good, {});
  if (LastGoodOf(object).empty()) {
    const ReplicaSetRecord* lost = replica_sets.Find(previous);
    journal_.Require(LastGoodOf(before).empty() || lost == nullptr || !Claims(object, lost->object),
                     "the last good revision is not forgotten");
    journal_.Require(!ShowsComplete(object) || object.replicas == 0, "a success is recorded");
  } else if (const ReplicaSetRecord* good = replica_sets.Find(object.id.ns, LastGoodOf(object))) {
    if (!Claims(object, good->object)) return;
    after.last_good = good->object.id.uid;
    journal_.Require(!good->stored.broken(), "the last good revision has worked", *good);
    journal_.Require(
        !ShowsComplete(object) || object.replicas == 0 || good->StandsFor(after.meaning),
        "the last good revision is the latest success", *good);
  }
}

}  // namespace deployment_controller::simulation

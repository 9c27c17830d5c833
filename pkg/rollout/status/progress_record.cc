#include "rollout/status/progress_record.h"

#include <algorithm>
#include <utility>

#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/revisions/stored_progress.h"
#include "rollout/traffic/step_sizes.h"

namespace deployment_controller::rollout {
namespace {

// Where the built-in controller's deadline runs with ours, it gets this long to report the failure.
// A pipeline that waits for the rollout then sees the failure before the undo replaces it.
constexpr std::chrono::seconds kWaitForBuiltInTimeout(3);

// The counts as they are now, with nothing known about the past.
ProgressRecord PresentCounts(const Rollout& rollout) {
  ProgressRecord record{.digest = rollout.deployment.digest, .desired = rollout.desired};
  for (const apps::ReplicaSet* each : rollout.Except(rollout.current))
    record.old_pods += each->status.replicas;
  if (const apps::ReplicaSet* current = rollout.current) {
    record.replica_set = current->id.uid;
    // Scaling in proportion may take it above replicas for a moment, and that is no progress.
    record.size = ToCount(std::min<int64_t>(current->size, rollout.desired));
    record.updated = current->status.replicas;
    record.ready = current->status.ready;
    record.available = current->status.available;
  }
  if (const Canary& canary = rollout.canary; canary.record && canary.Applies()) {
    record.place = canary.record->place;
    record.finishing = canary.stage() == Stage::kFinishing;
    record.beside_stable =
        rollout.TotalSize() - (canary.stable != nullptr ? canary.stable->size : 0);
  }
  return record;
}

bool IsAboutPresentTemplate(const ProgressRecord& record, const Rollout& rollout) {
  return record.digest == rollout.deployment.digest ||
         (rollout.current != nullptr && rollout.current->id.uid == record.replica_set);
}

// Returns whether there is a new high.
bool RaiseHighs(const Rollout& rollout, const ProgressRecord& present, ProgressRecord& record) {
  // After a long drain, the new pods need time before any count can show them.
  const bool started_after_drain =
      present.size > record.size && WaitsForOldPods(rollout.deployment, rollout.policy);
  const bool progress = started_after_drain || present.updated > record.updated ||
                        present.ready > record.ready || present.available > record.available ||
                        present.old_pods < record.old_pods ||
                        present.beside_stable < record.beside_stable;
  record.replica_set = present.replica_set;
  record.size = std::max(record.size, present.size);
  record.updated = std::max(record.updated, present.updated);
  record.ready = std::max(record.ready, present.ready);
  record.available = std::max(record.available, present.available);
  record.old_pods = std::min(record.old_pods, present.old_pods);
  record.beside_stable = std::min(record.beside_stable, present.beside_stable);
  return progress;
}

bool IsAtZero(const Rollout& rollout) {
  return rollout.desired == 0 && CountReplicas(rollout).replicas == 0;
}

// Call it when the clock stops, so that it goes on later from where it stands now.
void KeepTimeUsed(apps::Timestamp now, ProgressRecord& record) {
  if (!record.running_since) return;
  const apps::Timestamp start = std::max(*record.running_since, record.drain_ends);
  record.used_up += std::max(now - start, std::chrono::seconds(0));
}

// A drain holds the deadline only while it is all that the rollout waits for. If replicas has
// changed since the last progress, a drain stops the clock without restarting it. After a second
// change, further drains do not count. Otherwise the pods that an autoscaler keeps ending would
// hold the deadline for ever.
void TrackDrain(const Rollout& rollout, apps::Timestamp now, ProgressRecord& record) {
  if (std::exchange(record.desired, rollout.desired) != rollout.desired) ++record.rescales;
  const apps::ReplicaSet* current = rollout.current;
  const bool waits_for_own_pods = current != nullptr && current->status.available < current->size;
  apps::Timestamp end = std::min(record.drain_ends, now);
  // In a hold nothing waits for a drain. The stable pods that stand in for a flapping canary would
  // otherwise put its deadline off each time they go.
  const CanaryStep* step = rollout.canary.step();
  const bool holds =
      step != nullptr && rollout.canary.HasReachedStep() && CanaryIsUp(rollout, *step);
  if (!waits_for_own_pods && !holds) end = std::max(end, EndOfDrain(rollout));
  if (record.rescales == 1 && end > record.drain_ends) KeepTimeUsed(std::min(now, end), record);
  record.drain_ends = record.rescales < 2 ? end : std::min(end, record.drain_ends);
}

bool DeadlineRuns(const Rollout& rollout, const ProgressRecord& record) {
  const apps::Deployment& deployment = rollout.deployment;
  const apps::Condition* progressing = StoredProgressing(deployment);
  if (deployment.paused || deployment.deleting || progressing == nullptr) return false;
  if (CurrentIsComplete(rollout) || IsAtZero(rollout)) return false;
  if (progressing->reason != kNewReplicaSetAvailable || record.released_at_zero) return true;
  // The built-in controller may leave an earlier success in place all through a failing rollout.
  const apps::ReplicaSet* current = rollout.current;
  const apps::ReplicaSet* good = GoodRevisionsOf(rollout).last;
  if (current == nullptr || good == nullptr || good == current) return false;
  return current->status.available == 0 || NamedReplicaSet(*progressing) != current->id.name;
}

// A process that first meets a rollout on its way has only the stored status to go by. The time in
// it is from another clock, so our own deadline starts now.
void StartFromStoredStatus(const Rollout& rollout, ProgressRecord& record) {
  record.unreported = CountsImproved(rollout.deployment, CountReplicas(rollout));
  // If the previous pass saw another template, the rollout has only just begun.
  const kube::api::Uid& seen_before = rollout.snapshot.hints.progressing_replica_set;
  record.start_unknown = seen_before.empty() || seen_before == record.replica_set;
}

}  // namespace

bool CountsImproved(const apps::Deployment& deployment, const apps::DeploymentCounts& counts) {
  const apps::DeploymentCounts& before = deployment.status.counts;
  return counts.updated > before.updated || counts.ready > before.ready ||
         counts.available > before.available ||
         int64_t{counts.replicas} - counts.updated < int64_t{before.replicas} - before.updated;
}

apps::Timestamp EndOfDrain(const Rollout& rollout) {
  apps::Timestamp end;
  if (!WaitsForOldPods(rollout.deployment, rollout.policy)) return end;
  for (const auto& pod : rollout.snapshot.pods) {
    const bool old = rollout.current == nullptr || pod->owner != rollout.current->id.uid;
    const bool in_the_way = old || rollout.policy.count_terminating_pods;
    if (in_the_way && !pod->finished) end = std::max(end, pod->grace_ends);
  }
  return end;
}

std::shared_ptr<const ProgressRecord> TrackProgress(const Rollout& rollout, bool keeps_deadline,
                                                    apps::Timestamp now,
                                                    std::chrono::seconds clock_jump) {
  if (!rollout.Guarded() || !rollout.deployment.deadline || CurrentIsGood(rollout)) {
    return nullptr;
  }
  const ProgressRecord* known = rollout.snapshot.hints.progress.get();
  const ProgressRecord present = PresentCounts(rollout);
  ProgressRecord record = present;
  const bool at_zero = IsAtZero(rollout);
  if (known == nullptr) {
    if (!at_zero) StartFromStoredStatus(rollout, record);
  } else if (IsAboutPresentTemplate(*known, rollout) && known->place == present.place &&
             known->finishing == present.finishing && !(at_zero && TemplateTimedOut(rollout))) {
    record = *known;
    if (record.running_since) *record.running_since += clock_jump;
    if (record.drain_ends != apps::Timestamp()) record.drain_ends += clock_jump;
    if (RaiseHighs(rollout, present, record)) {
      record.unreported = true;
      record.running_since.reset();
      record.used_up = {};
      record.rescales = 0;
      record.expired = false;
      record.start_unknown = false;
    }
  }
  // Without replicas the rollout is complete, and its clock stands still. The highs and the time
  // that has passed are kept, or an autoscaler that goes through 0 would renew the deadline for
  // ever.
  if (at_zero) {
    record.released_at_zero = true;
    KeepTimeUsed(now, record);
  }
  TrackDrain(rollout, now, record);
  if (rollout.deployment.paused || TemplateChanged(rollout)) record.used_up = {};

  record.keeps_deadline = keeps_deadline;
  if (!DeadlineRuns(rollout, record)) {
    record.running_since.reset();
  } else if (!record.running_since) {
    record.running_since = now;
  }
  if (const auto deadline = OwnDeadline(rollout, record)) record.expired = now >= *deadline;
  if (record.start_unknown && StoredTimeoutIsCurrent(rollout)) record.expired = true;
  return std::make_shared<const ProgressRecord>(std::move(record));
}

const ProgressRecord* RecordOfPresentTemplate(const Rollout& rollout) {
  const ProgressRecord* record = rollout.snapshot.hints.progress.get();
  return record != nullptr && IsAboutPresentTemplate(*record, rollout) ? record : nullptr;
}

std::optional<apps::Timestamp> OwnDeadline(const Rollout& rollout, const ProgressRecord& record) {
  if (!record.keeps_deadline || !record.running_since || record.expired) return std::nullopt;
  const std::chrono::seconds lead =
      StoredTimeoutIsCurrent(rollout) ? std::chrono::seconds(0) : kWaitForBuiltInTimeout;
  return std::max(*record.running_since, record.drain_ends) + *rollout.deployment.deadline + lead -
         record.used_up;
}

}  // namespace deployment_controller::rollout

#include "rollout/history/endings.h"

#include "rollout/identity/ownership.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"

namespace deployment_controller::rollout {
namespace {

// Every view asks this, so the record is parsed again only if the view does not have it as stored.
bool RunsItsPlan(const Rollout& rollout, const apps::ReplicaSet& latest) {
  const std::optional<CanaryRecord>& record = rollout.canary.record;
  if (&latest == rollout.current && record && record->place.revision == RevisionOf(latest) &&
      (record->IsUnderWay() || record->stage == Stage::kDone))
    return record->IsUnderWay();
  return CanaryRecordOf(latest).value_or(CanaryRecord()).IsUnderWay();
}

}  // namespace

Ending TrackEnding(const Rollout& rollout) {
  const apps::ReplicaSet* latest = LatestOf(rollout.all);
  // A retry takes a failure back.
  if (latest == nullptr || RunsItsPlan(rollout, *latest)) return {};
  const Ending& known = rollout.snapshot.hints.ending;
  const apps::Condition* progressing = StoredProgressing(rollout.deployment);
  if (progressing == nullptr ||
      (progressing->reason != kNewReplicaSetAvailable && progressing->reason != kTimedOut))
    return known;
  if (NamedReplicaSet(*progressing) != latest->id.name) return known;
  const Ending shown{RevisionOf(*latest).value_or(0), progressing->updated,
                     progressing->reason == kTimedOut};
  // A resume renews the condition, and a revision that has completed does not fail afterwards.
  const bool is_old = known.revision == shown.revision && (shown.has_failed || !known.has_failed);
  return is_old ? known : shown;
}

std::optional<HistoryEntry> EndOfLatest(const Rollout& rollout, const apps::ReplicaSet& latest) {
  const Ending ending = TrackEnding(rollout);
  HistoryEntry completed{.kind = HistoryEntry::Kind::kCompleted,
                         .revision = RevisionOf(latest).value_or(0)};
  if (ending.revision == completed.revision) {
    completed.time = ending.time;
    return ending.has_failed ? FailureOf(rollout, latest, ending.time) : completed;
  }
  const bool serves_alone = latest.size > 0 && latest.status.available >= latest.size &&
                            rollout.ActiveExcept(&latest).empty() && !IsUnreleased(latest);
  return serves_alone ? std::optional(completed) : std::nullopt;
}

HistoryEntry FailureOf(const Rollout& rollout, const apps::ReplicaSet& failed,
                       apps::Timestamp time) {
  const apps::Conditions& conditions = rollout.deployment.status.conditions;
  const apps::Condition* cause = FindCondition(conditions, kLastFailure);
  if (cause == nullptr || NamedReplicaSet(*cause) != failed.id.name)
    cause = FindCondition(conditions, kStalled);
  return {.kind = HistoryEntry::Kind::kFailed,
          .revision = RevisionOf(failed).value_or(0),
          .time = time,
          .reason = cause != nullptr && apps::IsReason(cause->reason) ? cause->reason
                                                                      : std::string(kTimedOut),
          .cause = cause != nullptr ? cause->message : "It passed its progress deadline."};
}

}  // namespace deployment_controller::rollout

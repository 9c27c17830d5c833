#include "rollout/revisions/pruning.h"

#include <algorithm>

#include "rollout/config/copies.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/records/history_entry.h"
#include "rollout/records/stored_sentences.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/revisions/stored_progress.h"

namespace deployment_controller::rollout {
namespace {

bool MayHavePods(const apps::ReplicaSet& replica_set, const Rollout& rollout) {
  if (replica_set.size != 0 || replica_set.status.replicas != 0 ||
      replica_set.status.observed_generation < replica_set.generation) {
    return true;
  }
  // Terminating pods are found through their ReplicaSet. Where new pods wait for them, the
  // ReplicaSet must therefore stay until they have ended.
  const auto& pods = rollout.snapshot.pods;
  return WaitsForOldPods(rollout.deployment, rollout.policy) &&
         std::any_of(pods.begin(), pods.end(), [&](const auto& pod) {
           return pod->owner == replica_set.id.uid && !pod->finished;
         });
}

// A template that is complete at 0 replicas has not been tried, and cannot be the next one's stable
// version.
bool IsNeededAsStable(const Rollout& rollout) {
  const std::optional<CanaryRecord>& record = rollout.canary.record;
  return rollout.canary.Applies() ||
         (rollout.policy.plan && record && record->standing == Standing::kUntried);
}

// In a pause, a new template has no ReplicaSet, and the status keeps the previous one's timeout.
// Without the ReplicaSet that it names, that timeout would pass for the new template's.
bool ExplainsStoredTimeout(const apps::ReplicaSet& replica_set, const Rollout& rollout) {
  const apps::Condition* progressing = StoredProgressing(rollout.deployment);
  return rollout.Guarded() && progressing != nullptr && progressing->reason == kTimedOut &&
         NamedReplicaSet(*progressing) == replica_set.id.name;
}

// Its record may be all that tells the other members of its group to abort.
bool HasUnheededAbort(const apps::ReplicaSet& replica_set, const Rollout& rollout) {
  const GroupView& group = rollout.snapshot.group;
  const std::optional<CanaryRecord> record =
      group.name.empty() ? std::nullopt : LatestRecordOf(replica_set);
  return record && record->stage == Stage::kAborted && record->group == group.name &&
         record->round >= group.oldest_round;
}

bool HasUntoldNews(const apps::ReplicaSet& replica_set) {
  return HasUntoldEntry(replica_set) &&
         std::ranges::any_of(HistoryOn(replica_set),
                             [](const HistoryEntry& each) { return !each.untold.empty(); });
}

}  // namespace

Steps CleanHistory(const Rollout& rollout) {
  const std::optional<int32_t> limit = rollout.deployment.history_limit;
  ReplicaSets old = rollout.Except(rollout.current);
  std::erase_if(old, [](const apps::ReplicaSet* each) { return each->deleting; });
  if (!limit || std::ssize(old) <= *limit) return {};

  // Sort by revision. A ReplicaSet whose revision is no number keeps the place that its age gave
  // it.
  ReplicaSets numbered = old;
  std::erase_if(numbered, [](const apps::ReplicaSet* each) { return !RevisionOf(*each); });
  std::stable_sort(numbered.begin(), numbered.end(),
                   [](const auto* a, const auto* b) { return RevisionOf(*a) < RevisionOf(*b); });
  auto next = numbered.begin();
  for (const apps::ReplicaSet*& each : old) {
    if (RevisionOf(*each)) each = *next++;
  }
  old.resize(old.size() - static_cast<size_t>(*limit));

  const GoodRevisions good = GoodRevisionsToKeep(rollout);
  Steps steps;
  for (const apps::ReplicaSet* each : old) {
    const bool needed = each == good.last || each == good.previous ||
                        (each == rollout.canary.stable && IsNeededAsStable(rollout));
    if (needed || ExplainsStoredTimeout(*each, rollout) || HasUnheededAbort(*each, rollout) ||
        MayBeLastOwner(rollout, *each) || HasUntoldNews(*each) || MayHavePods(*each, rollout))
      continue;
    steps.push_back({Delete{each->id.name}, "it is beyond revisionHistoryLimit"});
  }
  if (!steps.empty() && WaitsForOldPods(rollout.deployment, rollout.policy) &&
      !rollout.snapshot.facts.pods_are_live) {
    return {{ListPods{}, "an old ReplicaSet stays while it has pods"}};
  }
  return steps;
}

}  // namespace deployment_controller::rollout

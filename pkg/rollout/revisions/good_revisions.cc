#include "rollout/revisions/good_revisions.h"

#include <algorithm>
#include <utility>

#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/stored_progress.h"

namespace deployment_controller::rollout {
namespace {

using TroubleKind = apps::Trouble::Kind;

// The values of kGoodRevision.
constexpr std::string_view kLast = "last";
constexpr std::string_view kPrevious = "previous";

// The reasons of kLastGoodRevision.
constexpr std::string_view kCompleted = "RolloutCompleted";
constexpr std::string_view kInTrouble = "InTrouble";

bool AnyLivePod(const Rollout& rollout, const apps::ReplicaSet& owner, const auto& matches) {
  return std::ranges::any_of(rollout.snapshot.pods, [&](const auto& pod) {
    return pod->owner == owner.id.uid && !pod->finished && !pod->terminating() && matches(*pod);
  });
}

// The stored Stalled condition, if it says that this revision's pods do not come up. After a change
// of the template it may still be about another revision.
const apps::Condition* StallOf(const Rollout& rollout, const apps::ReplicaSet& revision) {
  const apps::Condition* stalled = FindCondition(rollout.deployment.status.conditions, kStalled);
  if (stalled == nullptr || stalled->reason == kStalledByWrite ||
      stalled->reason == kStalledByTermination) {
    return nullptr;
  }
  const std::string_view subject = StalledObject(*stalled);
  const auto is_subject = [&](const auto& pod) {
    return pod->owner == revision.id.uid && pod->id.name == subject;
  };
  const bool about_it =
      subject == revision.id.name || std::ranges::any_of(rollout.snapshot.pods, is_subject);
  return about_it ? stalled : nullptr;
}

// A pod in a crash loop is available for a moment after each restart. That is not serving.
bool Serves(const Rollout& rollout, const apps::ReplicaSet& revision) {
  if (revision.status.available == 0) return false;
  const apps::Condition* stalled = StallOf(rollout, revision);
  if (stalled == nullptr || stalled->reason != kStalledByCrashLoop) return true;
  return AnyLivePod(rollout, revision, [&](const apps::Pod& pod) {
    return pod.ready && (!pod.trouble || pod.trouble->recovered_at < stalled->transitioned);
  });
}

GoodRevisions FromHints(const Rollout& rollout) {
  const GoodHistory& hint = rollout.snapshot.hints.good;
  GoodRevisions good{.last_in_trouble = hint.last_in_trouble};
  for (const apps::ReplicaSet* each : rollout.all) {
    if (each->id.uid == hint.last) good.last = each;
    if (each->id.uid == hint.previous) good.previous = each;
  }
  return good;
}

GoodRevisions FromConditions(const Rollout& rollout) {
  const apps::Conditions& conditions = rollout.deployment.status.conditions;
  const auto named_by = [&](const apps::Condition* condition) {
    return condition != nullptr ? rollout.Claimed(NamedReplicaSet(*condition)) : nullptr;
  };
  const apps::Condition* last = FindCondition(conditions, kLastGoodRevision);
  return {named_by(last), named_by(FindCondition(conditions, kPreviousGoodRevision)),
          last != nullptr && last->reason == kInTrouble};
}

GoodRevisions FromAnnotations(const Rollout& rollout) {
  // The marks stand in for a lost status. Beside a condition, they may be out of date.
  if (FindCondition(rollout.deployment.status.conditions, kLastGoodRevision) != nullptr) return {};
  GoodRevisions good;
  for (const apps::ReplicaSet* each : rollout.all) {
    const std::string_view mark = OwnAnnotation(*each, kGoodRevision);
    if (mark != kLast && mark != kPrevious) continue;
    // Between the writes for a new success, two ReplicaSets have the same mark.
    const apps::ReplicaSet*& slot = mark == kLast ? good.last : good.previous;
    if (slot == nullptr || RevisionOf(*each) > RevisionOf(*slot)) slot = each;
  }
  return good;
}

// The conditions go by name, and a template whose ReplicaSet was deleted gets that name again. The
// new ReplicaSet is a canary with a later revision than the last good one, and has proved nothing.
bool IsNamesake(const apps::ReplicaSet* previous, const apps::ReplicaSet* last) {
  return previous != nullptr && (last == nullptr || RevisionOf(*previous) > RevisionOf(*last)) &&
         IsUnreleased(*previous);
}

// The first source that knows any of the ReplicaSets counts.
GoodRevisions OnRecord(const Rollout& rollout) {
  const apps::ReplicaSet* dropped = nullptr;
  for (const apps::ReplicaSet* each : rollout.all) {
    if (each->id.uid == rollout.snapshot.hints.good.dropped) dropped = each;
  }
  for (const auto source : {FromHints, FromConditions, FromAnnotations}) {
    GoodRevisions good = source(rollout);
    good.dropped = dropped;
    if (good.previous == dropped || (source != FromHints && IsNamesake(good.previous, good.last)))
      good.previous = nullptr;
    if (good.last != nullptr && good.last != dropped) return good;
    // Memory would have the previous revision as the last one, had that not been dropped too.
    if (good.last != nullptr && rollout.snapshot.hints.good.last.empty()) break;
    // The last good revision has been deleted or dropped.
    if (good.previous != nullptr) return {.last = good.previous, .dropped = dropped};
  }
  return {.dropped = dropped};
}

// The ReplicaSet that the stored Progressing condition calls complete. It finds a success that no
// pass has recorded, as when the annotation arrives together with the next template.
const apps::ReplicaSet* StoredSuccess(const Rollout& rollout, bool fully) {
  const apps::Condition* progressing = StoredProgressing(rollout.deployment);
  if (progressing == nullptr || progressing->reason != kNewReplicaSetAvailable) return nullptr;
  // The condition also says so after a rollout of no replicas, which proves nothing.
  const apps::DeploymentCounts& counts = rollout.deployment.status.counts;
  const apps::ReplicaSet* named = rollout.Claimed(NamedReplicaSet(*progressing));
  const bool served = counts.available > 0 && counts.updated == counts.replicas &&
                      (!fully || counts.unavailable == 0);
  return served ? named : nullptr;
}

// Whether a revision on record has stopped being good just now. That is so if it is in trouble when
// the template moves on, or while a recovery would give up another revision's serving pods for it.
bool HasFailed(const Rollout& rollout, const apps::ReplicaSet* revision) {
  if (revision == nullptr || revision == rollout.current || !InTrouble(rollout, *revision)) {
    return false;
  }
  const auto serves = [&](const apps::ReplicaSet* other) { return Serves(rollout, *other); };
  // In a pause, Progressing may be about an earlier template, and then shows no return to that one.
  const apps::Deployment& deployment = rollout.deployment;
  const bool left_in_pause =
      deployment.paused && rollout.current != nullptr &&
      deployment.annotations.Get(kRevision) == revision->annotations.Get(kRevision);
  return TemplateChanged(rollout) || left_in_pause ||
         (TemplateTimedOut(rollout) && std::ranges::any_of(rollout.ActiveExcept(revision), serves));
}

void AddSuccess(const apps::ReplicaSet* success, GoodRevisions& good) {
  if (success == nullptr || success == good.last) return;
  good = {success, good.last, false, success == good.dropped ? nullptr : good.dropped};
}

void DropFailed(const Rollout& rollout, GoodRevisions& good) {
  if (HasFailed(rollout, good.previous)) good.dropped = std::exchange(good.previous, nullptr);
  const bool left_in_trouble = good.last_in_trouble && good.last != rollout.current;
  if (left_in_trouble || HasFailed(rollout, good.last)) {
    good = {.last = good.previous, .dropped = good.last};
  }
}

void RecordOne(std::string_view type, const apps::ReplicaSet* revision, std::string_view reason,
               std::string_view predicate, apps::Timestamp now, apps::Conditions& conditions) {
  if (revision == nullptr) return RemoveCondition(conditions, type);
  KeepConditionCurrent(
      conditions,
      MakeCondition(type, "True", reason,
                    "ReplicaSet \"" + revision->id.name + "\" " + std::string(predicate), now));
}

}  // namespace

bool HasFailingPod(const Rollout& rollout, const apps::ReplicaSet& revision) {
  return AnyLivePod(rollout, revision, [](const apps::Pod& pod) {
    return !pod.ready && pod.trouble &&
           (pod.trouble->kind != TroubleKind::kUnready || pod.trouble->unready.was_ready);
  });
}

bool InTrouble(const Rollout& rollout, const apps::ReplicaSet& revision) {
  if (revision.size == 0 || Serves(rollout, revision)) return false;
  return StallOf(rollout, revision) != nullptr || HasFailingPod(rollout, revision);
}

GoodRevisions StoredGoodRevisions(const Rollout& rollout) {
  GoodRevisions good = OnRecord(rollout);
  // A revision that is only partly available may never have completed. Accept it only if no other
  // good one is known.
  const apps::ReplicaSet* stored = StoredSuccess(rollout, /*fully=*/good.last != nullptr);
  DropFailed(rollout, good);
  if (stored == nullptr || stored == good.dropped) return good;
  if (stored->status.available > 0) {
    AddSuccess(stored, good);
  } else if (good.dropped == nullptr && HasFailed(rollout, stored)) {
    // A later pass may still find that condition, at a moment when a crashing pod is ready.
    good.dropped = stored;
  }
  return good;
}

GoodRevisions GoodRevisionsOf(const Rollout& rollout) {
  GoodRevisions good = StoredGoodRevisions(rollout);
  if (CurrentIsGood(rollout)) AddSuccess(rollout.current, good);

  if (good.last != nullptr && good.last == rollout.current) {
    good.last_in_trouble =
        InTrouble(rollout, *good.last) || (good.last_in_trouble && !Serves(rollout, *good.last));
  }
  return good;
}

GoodHistory GoodHistoryOf(const Rollout& rollout) {
  const GoodRevisions good = GoodRevisionsOf(rollout);
  return {UidOf(good.last), UidOf(good.previous), good.last_in_trouble, UidOf(good.dropped)};
}

GoodRevisions GoodRevisionsToKeep(const Rollout& rollout) {
  if (!rollout.Guarded()) return {};
  return GoodRevisionsOf(rollout);
}

void RecordGoodRevisions(const Rollout& rollout, apps::Timestamp now,
                         apps::Conditions& conditions) {
  GoodRevisions good = GoodRevisionsToKeep(rollout);
  // Without any condition, a new process would believe the mark that a dropped revision still has.
  for (const apps::ReplicaSet* each : rollout.all) {
    if (good.last == nullptr && rollout.Guarded() && !OwnAnnotation(*each, kGoodRevision).empty()) {
      good = {.last = each, .last_in_trouble = true};
    }
  }
  RecordOne(kLastGoodRevision, good.last, good.last_in_trouble ? kInTrouble : kCompleted,
            good.last_in_trouble
                ? "is the last good revision, unless the template changes before it serves again."
                : "is the last good revision.",
            now, conditions);
  RecordOne(kPreviousGoodRevision, good.previous, kCompleted,
            "was the good revision before the last.", now, conditions);
}

Steps MarkGoodRevisions(const Rollout& rollout) {
  const GoodRevisions good = GoodRevisionsToKeep(rollout);
  Steps steps;
  for (const apps::ReplicaSet* each : rollout.all) {
    const std::string_view mark = each == good.last       ? kLast
                                  : each == good.previous ? kPrevious
                                                          : "";
    if (OwnAnnotation(*each, kGoodRevision) == mark) continue;
    Annotate write{.name = each->id.name,
                   .description = "unmark ReplicaSet " + each->id.name,
                   .remove = {kGoodRevision}};
    if (!mark.empty()) {
      write = {.name = each->id.name,
               .description = "mark ReplicaSet " + each->id.name + " as the " + std::string(mark) +
                              " good revision",
               .set = {{kGoodRevision, OwnAnnotationValue(each->id.name, mark)}}};
    }
    // The last good revision is marked first, so that a failure in between leaves it on record.
    steps.insert(each == good.last ? steps.begin() : steps.end(),
                 {std::move(write), "a backup must keep the good revisions"});
  }
  return steps;
}

}  // namespace deployment_controller::rollout

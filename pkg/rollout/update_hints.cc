#include "rollout/update_hints.h"

#include "rollout/good_revisions.h"
#include "rollout/progress_record.h"
#include "rollout/recovery.h"
#include "rollout/stored_progress.h"

namespace deployment_controller::rollout {
namespace {

// Returns by how much the wall clock has jumped since the last call. Less than a second is ignored.
std::chrono::seconds NoteClockStep(const apps::Deployment& deployment, kube::Duration offset,
                                   Hints& hints) {
  const auto step = std::chrono::duration_cast<std::chrono::seconds>(
      offset - hints.clock_offset.value_or(offset));
  hints.clock_offset = offset;
  const apps::Condition* progressing = StoredProgressing(deployment);
  if (step.count() == 0 || progressing == nullptr) return step;
  if (hints.clock_step.renewed != progressing->updated) hints.clock_step = {progressing->updated};
  hints.clock_step.by += step;
  return step;
}

void NoteMatch(const Rollout& rollout, Hints& hints) {
  const apps::Deployment& deployment = rollout.deployment;
  if (rollout.current == nullptr) {
    const PassFacts& facts = rollout.snapshot.facts;
    if (facts.templates_compared && facts.rereads_left == 0)
      hints.distinct_generation = deployment.generation;
    return;
  }
  TemplateMatch& match = hints.match;
  if (match.deployment_generation != deployment.generation) match.digest = deployment.digest;
  match.deployment_generation = deployment.generation;
  match.replica_set = rollout.current->id.uid;
  match.replica_set_generation = rollout.current->generation;
}

void NoteGoodRevisions(const Rollout& rollout, Hints& hints) {
  const GoodRevisions good = GoodRevisionsOf(rollout);
  // With none left, the hint stays, since it is what tells that the last one is no longer good.
  if (good.last == nullptr) {
    if (good.dropped != nullptr)
      hints.good = {.last = good.dropped->id.uid, .last_in_trouble = true};
    return;
  }
  hints.good = {good.last->id.uid,
                good.previous != nullptr ? good.previous->id.uid : kube::api::Uid(),
                good.last_in_trouble};
}

void NoteRecovery(const Rollout& rollout, bool observing, Hints& hints) {
  const OnFailure policy = observing ? OnFailure::kUndo : rollout.policy.on_failure;
  if (ReturnsTo(rollout, policy) == nullptr) {
    hints.cause = CauseState::kNoRecovery;
  } else if (hints.cause == CauseState::kNoRecovery) {
    hints.cause = CauseState::kToBeRecorded;
  }
}

}  // namespace

void UpdateHints(const Rollout& rollout, bool observing, kube::WallTime wall,
                 kube::SteadyTime steady, Hints& hints) {
  if (rollout.snapshot.Undecodable()) return;
  const std::chrono::seconds step =
      NoteClockStep(rollout.deployment, wall.time_since_epoch() - steady.time_since_epoch(), hints);
  NoteMatch(rollout, hints);
  NoteGoodRevisions(rollout, hints);
  hints.progress = TrackProgress(rollout, observing, kube::api::ToTimestamp(wall), step);
  NoteRecovery(rollout, observing, hints);
}

}  // namespace deployment_controller::rollout

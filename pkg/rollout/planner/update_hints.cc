#include "rollout/planner/update_hints.h"

#include <algorithm>
#include <utility>

#include "rollout/group/member.h"
#include "rollout/history/endings.h"
#include "rollout/identity/template_identity.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/release/crashes.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/revisions/recovery.h"
#include "rollout/revisions/stored_progress.h"
#include "rollout/status/progress_record.h"
#include "rollout/traffic/route_needs.h"

namespace deployment_controller::rollout {
namespace {

// Returns by how much the wall clock has jumped since the last call. Less than a second is ignored.
std::chrono::seconds NoteClockJump(const apps::Deployment& deployment, kube::Duration offset,
                                   Hints& hints) {
  const auto step = std::chrono::duration_cast<std::chrono::seconds>(
      offset - hints.clock_offset.value_or(offset));
  hints.clock_offset = offset;
  hints.last_resize += step;
  const apps::Condition* progressing = StoredProgressing(deployment);
  if (step.count() == 0 || progressing == nullptr) return step;
  if (hints.clock_jump.renewed != progressing->updated) hints.clock_jump = {progressing->updated};
  hints.clock_jump.by += step;
  return step;
}

void NoteClockJumpInPlan(const Canary& canary, std::chrono::seconds step, Hints& hints) {
  if (!canary.record) return;
  // Once the record has the jump worked in, a later run that starts at the same time has no part in
  // it.
  const Moment noted = hints.plan_clock_jump.since;
  if (canary.record->held.since != noted && canary.record->waited.since != noted) {
    hints.plan_clock_jump = {};
  }
  if (step.count() == 0) return;
  for (const Stopwatch* watch : {&canary.record->held, &canary.record->waited}) {
    if (!watch->since) continue;
    if (hints.plan_clock_jump.since != *watch->since) hints.plan_clock_jump = {*watch->since};
    hints.plan_clock_jump.by += step;
  }
}

void NoteMatch(const Rollout& rollout, Hints& hints) {
  const apps::Deployment& deployment = rollout.deployment;
  if (rollout.current == nullptr) {
    const PassFacts& facts = rollout.snapshot.facts;
    if (facts.templates_compared && facts.rereads_left == 0) {
      hints.distinct_generation = deployment.generation;
      hints.distinct_revision = rollout.NextRevision();
    }
    return;
  }
  TemplateMatch& match = hints.match;
  const bool same_template = match.deployment_generation == deployment.generation ||
                             std::ranges::count(match.digests, deployment.digest) > 0;
  if (!same_template) match.digests.fill(deployment.digest);
  if (match.digests.front() != deployment.digest) {
    match.digests = {deployment.digest, match.digests.front()};
  }
  match.proved = StandsForTemplate(*rollout.current, rollout.snapshot) ||
                 (match.proved && same_template && match.replica_set == rollout.current->id.uid);
  match.deployment_generation = deployment.generation;
  if (match.replica_set != rollout.current->id.uid ||
      match.replica_set_generation != rollout.current->generation) {
    match.unconfirmed_write = false;
  }
  match.replica_set = rollout.current->id.uid;
  match.replica_set_generation = rollout.current->generation;
}

// An abort in the group also ends a release that has arrived, but has no record yet.
void NoteArrival(const Rollout& rollout, Hints& hints) {
  const GroupView& group = rollout.snapshot.group;
  const apps::TemplateDigest& applied = rollout.snapshot.Applied().digest;
  if (group.name.empty() || rollout.canary.stage() != Stage::kPending || rollout.desired == 0) {
    hints.arrival = {};
  } else if (hints.arrival.round == 0 || hints.arrival.digest != applied) {
    // If an earlier process has seen it arrive, that may have been before the abort. But it
    // came later if the release before it did.
    const bool may_be_older = IsObserved(rollout.deployment) && group.blocker &&
                              !group.blocker_is_paused && group.abort.round > 0 &&
                              MemberOf(rollout.snapshot, group.name).round <= group.abort.round;
    hints.arrival = {applied, may_be_older ? group.abort.round : NextRoundOf(rollout.snapshot)};
  }
}

void NoteRecovery(const Rollout& rollout, bool observing, Hints& hints) {
  const OnFailure policy = observing ? OnFailure::kUndo : rollout.policy.on_failure;
  const kube::api::Uid failed = UidOf(rollout.current);
  const bool aborted = rollout.canary.IsAborted();
  const int64_t revision =
      rollout.current != nullptr ? RevisionOf(*rollout.current).value_or(0) : 0;
  const std::pair attempt(revision, aborted ? rollout.canary.record->place.attempt : 0);
  const bool same_failure = hints.cause_is_of == failed && hints.cause_is_of_attempt == attempt;
  hints.cause_is_of = failed;
  hints.cause_is_of_attempt = attempt;
  if (!aborted && ReturnsTo(rollout, policy) == nullptr) {
    hints.cause = CauseState::kNoRecovery;
  } else if (hints.cause == CauseState::kNoRecovery || !same_failure) {
    hints.cause = CauseState::kToBeRecorded;
  }
}

}  // namespace

void UpdateHints(const Rollout& rollout, bool observing, kube::WallTime wall,
                 kube::SteadyTime steady, Hints& hints) {
  if (rollout.snapshot.Undecodable()) return;
  NoteMatch(rollout, hints);
  hints.unapplied_jump +=
      NoteClockJump(rollout.deployment, wall.time_since_epoch() - steady.time_since_epoch(), hints);
  // After a jump back, a renewal in this second could not be told from the one before the jump.
  if (hints.clock_jump.by.count() < 0 && hints.clock_jump.renewed == kube::api::ToTimestamp(wall)) {
    hints.clock_jump = {};
  }
  // Another apiserver's rendering must not pass for a new template, or it would end the records of
  // the present one. An observer takes no reads, so it cannot wait for them.
  if (!observing && AwaitsComparison(rollout)) return;
  const std::chrono::seconds step = std::exchange(hints.unapplied_jump, {});
  NoteClockJumpInPlan(rollout.canary, step, hints);
  hints.route = TrackRoute(rollout);
  hints.runs = TrackRuns(rollout);
  NoteArrival(rollout, hints);
  hints.ending = TrackEnding(rollout);
  hints.good = GoodHistoryOf(rollout);
  hints.progress = TrackProgress(rollout, observing, kube::api::ToTimestamp(wall), step);
  NoteRecovery(rollout, observing, hints);
}

}  // namespace deployment_controller::rollout

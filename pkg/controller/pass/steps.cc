#include "controller/pass/steps.h"

#include <algorithm>

#include <tuple>
#include "controller/pass/marks.h"
#include "controller/pass/turn.h"
#include "kube/util/text.h"
#include "rollout/history/turns.h"
#include "rollout/planner/choose_goal.h"
#include "rollout/planner/planner.h"
#include "rollout/release/canary_tests.h"
#include "rollout/revisions/completion.h"
#include "rollout/sizing/room.h"
#include "rollout/traffic/route_needs.h"
#include "traffic/subject_of.h"

namespace deployment_controller::controller {
namespace {

// A rollout needs far fewer batches of writes between two changes of its pods.
constexpr int kMostWriteBatches = 16;

// Comparing two templates takes a batch for each read.
constexpr int kMostBatches = 3 * VersionSkew::kManyRereads;

void AnnounceRestore(Pass& pass, const rollout::Rollout& rollout, const rollout::Goal& goal) {
  const bool announced = std::exchange(pass.memory.restoring, goal.restoring);
  // An abort has a Warning and a metric of its own.
  if (!goal.restoring || announced || rollout.canary.Applies()) return;
  // A new process may find the restore already done.
  if (goal.target->size == rollout.desired && rollout.ActiveExcept(goal.target).empty()) return;
  pass.report.recovery = rollout::OnFailure::kRestore;
  pass.events.push_back({"Restoring",
                         "Restoring replica set " + goal.target->id.name +
                             ", since the rollout passed its progress deadline",
                         /*warning=*/false});
}

rollout::Plan NextPlan(Pass& pass, const rollout::Rollout& rollout) {
  const Fencing fencing = pass.write_policy.writes ? pass.fencing : Fencing::kNone;
  if (rollout::Steps marks = MarkBeforeSteps(rollout, fencing); !marks.empty()) {
    return {std::move(marks)};
  }
  const bool observing = !pass.write_policy.plans_rollouts;
  rollout::Plan plan;
  if (observing) {
    plan = rollout::PlanAsObserver(rollout);
  } else {
    const rollout::Goal goal = rollout::GoalOf(rollout);
    if (pass.write_policy.writes) AnnounceRestore(pass, rollout, goal);
    plan = rollout::PlanNext(rollout, goal, pass.clock.Wall());
    MarkNewReplicaSet(rollout, fencing, plan.steps);
  }
  // Admission may refuse every write to an old ReplicaSet, and that must not hold up any news.
  const bool keeps_history = pass.write_policy.writes && !observing;
  if (keeps_history &&
      (plan.steps.empty() || std::holds_alternative<rollout::Delete>(plan.steps.front().action))) {
    if (rollout::Steps history = KeepHistory(rollout, pass.clock.Wall()); !history.empty())
      plan.steps = std::move(history);
  }
  // Skip our own records if we may not write. Another controller never writes them, so they would
  // look overdue.
  if (plan.steps.empty() && pass.write_policy.writes)
    plan.steps = PlanBookkeeping(rollout, observing);
  if (plan.steps.empty()) plan.steps = TidyMarks(rollout, fencing);
  if (plan.steps.empty() && keeps_history) plan.steps = KeepOlderHistory(rollout);
  if (plan.steps.empty() && !StillNeedsPodList(rollout)) pass.snapshot.hints.pod_list.reset();
  return plan;
}

// Leaves the failure where the diagnosis and the Progressing condition will find it.
void ShowFailure(Pass& pass, const rollout::Action& action, const kube::Error& error) {
  std::optional<rollout::FailedWrite>& shown = pass.snapshot.hints.failed_write;
  const std::string cause = kube::Printable(error.message);
  const auto* create = std::get_if<rollout::Create>(&action);
  if (create == nullptr) {
    shown = {.message = "Failed to " + rollout::Describe(action) + ": " + cause};
    return;
  }
  const std::string message =
      "Failed to create new replica set \"" + create->replica_set.name + "\": " + cause;
  if (!shown || !shown->create) pass.events.push_back({"ReplicaSetCreateError", message});
  shown = {.create = true, .message = message};
}

// Such a status is written even by a pass that leaves the rest of its work to the next.
bool HasNewGenerationToShow(const Pass& pass) {
  return pass.snapshot.facts.created_current || !rollout::IsObserved(*pass.snapshot.deployment);
}

// Returns whether the status has something to show: the failure, or at least the new generation.
bool NoteFailure(Pass& pass, const rollout::Action& action, const kube::Error& error) {
  const Failure failure = Classify(error);
  if (failure == Failure::kAbandoned) return false;
  pass.attempt.failed_step = action;
  pass.attempt.error = error.Wrap(rollout::Describe(action));
  if (failure == Failure::kConflict) return HasNewGenerationToShow(pass);
  if (!IsWorthShowing(failure, pass.memory.backoff.get(), pass.clock.Steady())) return false;
  ShowFailure(pass, action, error);
  return true;
}

// A reply may have brought another template, ReplicaSet or annotation since the router's look. Or
// the routes are no longer watched, so that nothing would tell when their problem has been mended.
bool RouterIsOutdated(const Pass& pass, const rollout::Rollout& rollout) {
  if (!pass.snapshot.facts.router) return false;
  if (!pass.snapshot.facts.router->traffic().problem.empty() && !NeedsRouter(rollout)) return true;
  const traffic::Subject& seen = pass.position->layout().subject;
  const traffic::Subject now = traffic::SubjectOf(rollout);
  return std::tie(seen.named, seen.stable, seen.canary, seen.testers) !=
             std::tie(now.named, now.stable, now.canary, now.testers) ||
         seen.replica_sets.size() != now.replica_sets.size();
}

// Whether the plan takes requests from a canary whose abort the status does not show yet. Until it
// does, the router is asked only for writes that move requests.
bool EndsHarm(const rollout::Rollout& rollout, const rollout::Plan& plan) {
  return rollout.canary.IsAborted() &&
         rollout.snapshot.hints.cause == rollout::CauseState::kToBeRecorded &&
         !plan.steps.empty() && std::holds_alternative<rollout::Steer>(plan.steps.front().action);
}

// Returns false while the state of an earlier write is still unknown.
bool SettleEarlierWrite(Pass& pass, Executor& executor) {
  if (!pass.memory.unsettled) return true;
  if (pass.attempt.backing_off) return false;
  const kube::Result<void> settled = executor.Settle();
  if (!settled) pass.attempt.error = settled.error();
  return static_cast<bool>(settled);
}

}  // namespace

bool TakeSteps(Pass& pass, Executor& executor) {
  if (!SettleEarlierWrite(pass, executor)) return false;
  const Backoff* backoff = pass.attempt.backing_off ? pass.memory.backoff.get() : nullptr;
  const bool status_may_follow = backoff == nullptr || backoff->status_works;
  const auto held_back = [&](const rollout::Step& step) {
    return backoff != nullptr && HoldsBack(*backoff, step.action);
  };

  Turn turn(pass.clock);
  int write_batches = std::exchange(pass.memory.write_batches, 0);
  bool has_ended_harm = false;
  for (int batch = 0; batch < kMostBatches && write_batches < kMostWriteBatches; ++batch) {
    const rollout::Rollout rollout = pass.View();
    if (RouterIsOutdated(pass, rollout)) {
      pass.snapshot.facts.router.reset();
      continue;
    }
    // Any reply may bring a new template, so this is asked before each batch.
    if (pass.fencing == Fencing::kByMarks && !MarksStillKeep(rollout)) {
      pass.memory.hand_over.let_go_at = rollout.deployment.generation;
      pass.WakeAfter(kube::Duration::zero());
      return false;
    }
    const rollout::Plan plan = NextPlan(pass, rollout);
    if (plan.replan_at) pass.WakeAfter(*plan.replan_at - pass.clock.Wall());
    // The rest of an abort can wait, even its status. It goes behind the other Deployments, whose
    // canaries may still have requests.
    const bool ends_harm = EndsHarm(rollout, plan);
    if (has_ended_harm && !ends_harm) {
      pass.report.WakeAfter(kube::Duration::zero(), kube::workqueue::Lane::kUrgent);
      return HasNewGenerationToShow(pass);
    }
    const bool begins_way_back = ends_harm && !std::exchange(has_ended_harm, true);
    if (plan.steps.empty()) {
      pass.snapshot.hints.failed_write.reset();
      // Pipelines read the revision once the generation is observed, so the status waits with the
      // create.
      const bool awaits_create = rollout.current == nullptr && rollout.canary.Applies() &&
                                 AwaitsListOfTests(pass.snapshot);
      return status_may_follow && !awaits_create;
    }
    // The whole batch waits. If half of it were taken, the next plan might undo that half.
    if (std::ranges::any_of(plan.steps, held_back)) {
      // Until its templates are on record, a ReplicaSet is recognized in one pass and not in the
      // next. A status would follow that, and each write of it would bring another pass.
      return status_may_follow &&
             !(pass.snapshot.facts.templates_compared &&
               std::holds_alternative<rollout::RecordTemplates>(plan.steps.front().action));
    }

    for (const rollout::Step& step : plan.steps) {
      if (!pass.write_policy.writes && rollout::IsWrite(step.action)) {
        pass.withheld_write = rollout::Describe(step.action);
        return true;
      }
      // The sizes of one batch belong together, and so do an abort and its first write to a route.
      const bool may_stop =
          !begins_way_back &&
          (&step == &plan.steps.front() || !std::holds_alternative<rollout::Resize>(step.action));
      if (rollout::IsWrite(step.action) && !turn.TakeWrite() && may_stop) {
        pass.memory.write_batches = static_cast<uint8_t>(write_batches);
        pass.WakeAfter(kube::Duration::zero());
        return true;
      }
      pass.listener.on_step(pass.snapshot.deployment->id, step);
      if (const kube::Result<void> done = executor.Take(step.action); !done) {
        return NoteFailure(pass, step.action, done.error());
      }
    }
    // The router notices by itself when one of its writes is undone.
    const rollout::Action& first = plan.steps.front().action;
    if (rollout::IsWrite(first) && !std::holds_alternative<rollout::Steer>(first)) ++write_batches;
  }
  // Admission may undo each of our writes. That must back off like any other failure.
  pass.attempt.error =
      kube::Error{kube::ErrorCode::kUnavailable, "the plan did not come to an end"};
  return true;
}

}  // namespace deployment_controller::controller

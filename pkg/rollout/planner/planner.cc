#include "rollout/planner/planner.h"

#include "rollout/config/copies.h"
#include "rollout/history/turns.h"
#include "rollout/identity/new_replica_set.h"
#include "rollout/identity/ownership.h"
#include "rollout/identity/standstill.h"
#include "rollout/identity/template_identity.h"
#include "rollout/planner/canary_advance.h"
#include "rollout/release/backups.h"
#include "rollout/release/canary_goal.h"
#include "rollout/release/canary_tests.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/revisions/lasting_settings.h"
#include "rollout/revisions/pruning.h"
#include "rollout/revisions/recovery.h"
#include "rollout/revisions/rollback.h"
#include "rollout/sizing/moves.h"
#include "rollout/traffic/course.h"
#include "rollout/traffic/route_needs.h"
#include "rollout/traffic/step_sizes.h"

namespace deployment_controller::rollout {
namespace {

// Settles which ReplicaSets belong to the Deployment, and which of them has its template. The goal
// can be trusted only once nothing is left to do here.
Steps Prepare(const Rollout& rollout, kube::WallTime now) {
  if (Steps steps = Claim(rollout.snapshot); !steps.empty()) return steps;
  if (Steps steps = SettleIdentity(rollout); !steps.empty()) return steps;
  Steps steps = RefreshCurrent(rollout);
  for (Step& step : steps) {
    AddFirstRecord(rollout, std::get<Refresh>(step.action));
    AddStart(rollout, now, std::get<Refresh>(step.action));
  }
  return steps;
}

// A rollback changes the template, and with it the goal, so it comes before any move.
Steps RollBackIfDue(const Rollout& rollout) {
  if (Standstill(rollout)) return {};
  const std::optional<int64_t> revision = RequestedRollback(rollout.deployment);
  if (!revision) {
    Steps undo = UndoFailure(rollout);
    // After an upgrade of the apiserver, the template may be an earlier one that is not recognized
    // yet.
    Steps reads =
        !undo.empty() && rollout.current == nullptr ? ReadEarlierLookAlikes(rollout) : Steps();
    return reads.empty() ? undo : reads;
  }
  if (rollout.current == nullptr) return {};  // The goal is to create it first.
  return {AnswerRollback(rollout, *revision)};
}

bool AwaitsCause(const Rollout& rollout) {
  return rollout.snapshot.hints.cause == CauseState::kToBeRecorded;
}

bool MayCleanHistory(const apps::Deployment& deployment, const Goal& goal) {
  if (RequestedRollback(deployment)) return false;  // It may ask for one of those revisions.
  return deployment.paused || (!goal.hold && IsComplete(deployment, deployment.status));
}

// Under a plan the ReplicaSet is created empty, to carry the record. That comes after the moves, so
// that stable follows replicas even while the create is refused.
Plan MoveAndCreate(const Rollout& rollout, const Goal& goal, kube::WallTime now) {
  if (const auto wait = WaitForRestOfBackup(rollout, now))
    return {.wait = *wait, .replan_at = wait->until};
  const bool lacks_canary =
      rollout.canary.Applies() && !Standstill(rollout) && rollout.current == nullptr;
  if (Steps reads = lacks_canary ? ReadBeforeCreate(rollout) : Steps(); !reads.empty()) {
    return {std::move(reads)};
  }
  // Recreate must not end the old pods for a template whose copies then cannot be made.
  if (goal.pace == Pace::kRecreate && goal.target == nullptr) {
    if (Steps copies = PrepareCopies(rollout); !copies.empty()) return {std::move(copies)};
  }
  Plan plan = MoveToward(rollout, goal, now);
  if (lacks_canary && plan.steps.empty() && !AwaitsListOfTests(rollout.snapshot))
    plan = {{CreateCurrent(rollout, 0, "the template is new")}};
  for (Step& step : plan.steps) {
    auto* create = std::get_if<Create>(&step.action);
    if (create == nullptr) continue;
    if (Steps copies = PrepareCopies(rollout); !copies.empty()) return {std::move(copies)};
    AddFirstRecord(rollout, now, *create);
    AddStart(rollout, now, *create);
  }
  return plan;
}

struct RouterPlan {
  Steps steps;
  bool comes_first = false;
  std::optional<kube::WallTime> replan_at;
};

RouterPlan PlanRouter(const Rollout& rollout, kube::WallTime now) {
  const Router* router = rollout.snapshot.facts.router.get();
  if (router == nullptr) return {};
  RouterPlan plan;
  if (const std::optional<kube::Duration>& delay = router->traffic().look_again_in)
    plan.replan_at = now + *delay;
  const std::optional<Course> course = CourseOf(rollout);
  if (const std::optional<RouterStep> step =
          course ? router->StepToward(course->split) : std::nullopt) {
    plan.steps = {{Steer{course->split, step->description},
                   course->step ? "the step needs that" : "no step needs the route"}};
    plan.comes_first = step->moves_requests;
  }
  return plan;
}

}  // namespace

Plan PlanNext(const Rollout& rollout, const Goal& goal, kube::WallTime now) {
  const apps::Deployment& deployment = rollout.deployment;
  if (auto object = rollout.snapshot.Undecodable()) return {.wait = wait_for::Decodable{*object}};
  if (deployment.selector.empty()) return {.wait = wait_for::Selector{}};
  if (Steps steps = Prepare(rollout, now); !steps.empty()) return {std::move(steps)};
  if (!rollout.snapshot.facts.router && NeedsRouter(rollout)) {
    return {{{ReadTraffic{}, "the sizes depend on where the requests go"}}};
  }
  RouterPlan routing = PlanRouter(rollout, now);
  if (deployment.deleting)
    return {std::move(routing.steps), wait_for::Deletion{}, routing.replan_at};
  if (Steps steps = AdvanceReleases(rollout, now); !steps.empty()) return {std::move(steps)};
  // The sizes are safe whether or not the router's write is made. So only a write that moves
  // requests comes before them, and a refusal of any other holds up no scaling.
  if (routing.comes_first) return {std::move(routing.steps)};
  if (AwaitsCause(rollout)) return {.wait = wait_for::CauseOfFailure{}};
  if (Steps steps = RollBackIfDue(rollout); !steps.empty()) return {std::move(steps)};

  Plan plan = MoveAndCreate(rollout, goal, now);
  if (plan.steps.empty()) plan.steps = std::move(routing.steps);
  if (plan.steps.empty()) plan.steps = RunTests(rollout);
  if (routing.replan_at)
    plan.replan_at = std::min(plan.replan_at.value_or(*routing.replan_at), *routing.replan_at);
  // Our Services would go with their ReplicaSets.
  if (plan.steps.empty() && MayCleanHistory(deployment, goal) && !rollout.snapshot.holds_traffic)
    plan.steps = CleanHistory(rollout);
  // A hold ends on time, whatever the sizes or the route are still waiting for.
  const std::optional<Wait> hold = rollout.canary.step() != nullptr ? HoldOf(rollout) : goal.hold;
  const std::optional<kube::WallTime> end = hold ? EndOf(*hold) : std::nullopt;
  if (end) plan.replan_at = std::min(*end, plan.replan_at.value_or(*end));
  return plan;
}

Plan PlanAsObserver(const Rollout& rollout) {
  if (!IsObserved(rollout.deployment) || rollout.snapshot.Undecodable()) return {};
  if (AwaitsCause(rollout)) return {.wait = wait_for::CauseOfFailure{}};
  return {UndoFailure(rollout)};
}

Steps PlanBookkeeping(const Rollout& rollout, bool observing) {
  const apps::Deployment& deployment = rollout.deployment;
  if (deployment.deleting || rollout.snapshot.Undecodable()) return {};
  if (deployment.has_borrowed_fields && !rollout.snapshot.facts.fields_returned) {
    return {{ReturnFields{}, "the next server-side apply must not conflict with us"}};
  }
  if (observing) return {};
  if (Steps marks = MarkGoodRevisions(rollout); !marks.empty()) return marks;
  if (Steps copies = KeepCopies(rollout); !copies.empty()) return copies;
  return PrepareForUndo(rollout);
}

}  // namespace deployment_controller::rollout

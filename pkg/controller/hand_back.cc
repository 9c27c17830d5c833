#include "controller/hand_back.h"

#include "apps/field_manager.h"
#include "controller/fence.h"
#include "controller/pass/marks.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/stored_progress.h"

namespace deployment_controller::controller {
namespace {

using Stage = HandOver::Stage;

// The records of templates stay true, and are kept. So are those of canaries that were given up, or
// a later take-over would count them as revisions from before the plan.
rollout::Steps DropRecords(const rollout::Rollout& rollout) {
  rollout::Steps steps;
  for (const apps::ReplicaSet* each : rollout.all) {
    rollout::Annotate write{each->id.name, "drop our records on ReplicaSet " + each->id.name};
    const bool was_given_up = each != rollout.current && rollout::IsUnreleased(*each);
    for (const std::string_view key :
         {rollout::kCanaryState, rollout::kCanaryCommand, rollout::kCanaryChecks,
          rollout::kGoodRevision, rollout::kStartedRevision}) {
      if (key == rollout::kCanaryState && was_given_up) continue;
      if (!rollout::OwnAnnotation(*each, key).empty()) write.remove.push_back(key);
    }
    if (!write.remove.empty()) steps.push_back({std::move(write), "the Deployment is handed back"});
  }
  return steps;
}

bool NeedsTouch(const apps::Deployment& deployment, const HandOver& state) {
  if (FindCondition(deployment.status.conditions, rollout::kCanary) != nullptr) return true;
  // Its ReplicaSets name copies, so the built-in controller has a rollout to make.
  if (deployment.annotations.Find(rollout::kObservedConfig)) return true;
  if (rollout::IsComplete(deployment, deployment.status)) return false;
  if (state.was_ours || deployment.observed_by == apps::kFieldManager) return true;
  // It may have been edited behind the fence while no daemon ran.
  return state.stage == Stage::kTouchAgain && !rollout::IsObserved(deployment);
}

// Any change wakes the built-in controller. Renewing Progressing also keeps it from taking a long
// hold for a missed deadline.
rollout::StatusUpdate Touched(const rollout::Rollout& rollout, apps::Timestamp now) {
  rollout::StatusUpdate update{rollout.deployment.status};
  apps::Conditions& conditions = update.status.conditions;
  rollout::RemoveCondition(conditions, rollout::kCanary);
  if (rollout.deployment.annotations.Find(rollout::kObservedConfig)) update.observed_config = "";
  apps::Condition renewed =
      rollout::Availability(rollout.deployment.status.counts.available >= rollout.Floor(), now);
  if (const apps::Condition* progressing = rollout::StoredProgressing(rollout.deployment)) {
    renewed = *progressing;
    renewed.updated = now;
  }
  rollout::RenewCondition(conditions, std::move(renewed));
  return update;
}

kube::Result<void> TakeStage(Pass& pass, Executor& executor) {
  if (NeedsTouch(*pass.snapshot.deployment, pass.memory.hand_over)) {
    const kube::Result<void> touched =
        executor.PatchStatus(Touched(pass.View(), kube::api::ToTimestamp(pass.clock.Wall())));
    if (!touched) return touched.error().Wrap("touch the status");
  }
  rollout::Steps steps = DropRecords(pass.View());
  for (rollout::Step& lift : LiftMarks(pass.snapshot)) steps.push_back(std::move(lift));
  for (const rollout::Step& step : steps) {
    pass.listener.on_step(pass.snapshot.deployment->id, step);
    const kube::Result<void> done = executor.Take(step.action);
    if (!done) return done.error().Wrap(Describe(step.action));
  }
  return {};
}

}  // namespace

bool HandBack(Pass& pass, Executor& executor) {
  HandOver& state = pass.memory.hand_over;
  // A manifest that was exported during a release may bring the Deployment's mark back at any time.
  if (!LiftMarks(pass.snapshot).empty()) state.stage = Stage::kTouch;
  // The built-in controller must not end pods that our weights still send requests to. The route's
  // event will wake the Deployment.
  if (state.let_go_at != 0 && pass.snapshot.holds_traffic) return true;
  if (state.stage == Stage::kDone || pass.memory.unsettled || pass.attempt.backing_off ||
      pass.snapshot.Undecodable()) {
    return true;
  }
  const kube::SteadyTime now = pass.clock.Steady();
  if (state.stage == Stage::kTouchAgain && now < state.again_at) {
    pass.WakeAfter(state.again_at - now);
    return true;
  }
  if (const kube::Result<void> done = TakeStage(pass, executor); !done) {
    pass.attempt.error = done.error();
    return false;
  }
  // The first touch comes at once, before the built-in controller can look at an old deadline. But
  // the fence may still refuse that controller's answer, so a second follows.
  const apps::Deployment& deployment = *pass.snapshot.deployment;
  if (state.stage == Stage::kTouchAgain || rollout::IsComplete(deployment, deployment.status)) {
    state = {.stage = Stage::kDone};
    return true;
  }
  state.stage = Stage::kTouchAgain;
  state.again_at = now + Fence::kSettlingTime;
  pass.WakeAfter(Fence::kSettlingTime);
  return true;
}

}  // namespace deployment_controller::controller

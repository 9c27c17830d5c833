#include "rollout/planner.h"

#include "rollout/history.h"
#include "rollout/new_replica_set.h"
#include "rollout/ownership.h"
#include "rollout/recovery.h"
#include "rollout/rollback.h"
#include "rollout/room.h"
#include "rollout/scaling.h"
#include "rollout/strategies.h"
#include "rollout/template_identity.h"
#include "rollout/verdict.h"

namespace deployment_controller::rollout {
namespace {

// Everything that comes before any decision about sizes.
Steps Prepare(const Rollout& rollout) {
  if (Steps steps = Claim(rollout.snapshot); !steps.empty()) return steps;
  if (Steps steps = SettleIdentity(rollout); !steps.empty()) return steps;
  return RefreshCurrent(rollout);
}

// Follows spec.replicas, and leaves the rollout where it is.
Plan OnlyScale(const Rollout& rollout, kube::WallTime now) {
  Steps steps = ScaleLastGood(rollout);
  if (steps.empty()) {
    const apps::ReplicaSet* restored = RestoreTarget(rollout);
    steps = Scale(rollout, restored != nullptr ? restored : rollout.current);
  }
  return LimitGrowth(rollout, std::move(steps), now);
}

Plan WhilePaused(const Rollout& rollout, kube::WallTime now) {
  Plan plan = OnlyScale(rollout, now);
  if (plan.steps.empty() && !RequestedRollback(rollout.deployment)) {
    plan.steps = CleanHistory(rollout);
  }
  plan.waiting_for = "the Deployment to be resumed";
  return plan;
}

Plan MoveTo(const Rollout& rollout, const apps::ReplicaSet* target, kube::WallTime now) {
  return rollout.deployment.recreate ? Recreate(rollout, target, now)
                                     : RollingUpdate(rollout, target, now);
}

Plan RollOut(const Rollout& rollout, kube::WallTime now) {
  if (const apps::ReplicaSet* good = RestoreTarget(rollout)) {
    Plan plan = MoveTo(rollout, good, now);
    if (plan.waiting_for.empty()) {
      plan.waiting_for = "a new template; ReplicaSet " + good->id.name + " is restored meanwhile";
    }
    return plan;
  }
  if (Steps undo = UndoFailure(rollout); !undo.empty()) return {std::move(undo)};

  // Recreate scales as it goes: it must not first start more pods of a version that it then ends.
  if (!rollout.deployment.recreate &&
      (IsScalingEvent(rollout) || !ScaleLastGood(rollout).empty())) {
    if (Plan plan = OnlyScale(rollout, now); !plan.steps.empty()) return plan;
  }
  Plan plan = MoveTo(rollout, rollout.current, now);
  if (plan.steps.empty() && IsComplete(rollout.deployment, rollout.deployment.status)) {
    plan.steps = CleanHistory(rollout);
  }
  return plan;
}

}  // namespace

Plan PlanNext(const Rollout& rollout, kube::WallTime now) {
  const apps::Deployment& deployment = rollout.deployment;
  if (const auto name = Undecodable(rollout.snapshot)) {
    return {.waiting_for = *name + " to be readable"};
  }
  if (deployment.selector.empty()) return {.waiting_for = "a selector"};
  if (Steps steps = Prepare(rollout); !steps.empty()) return {std::move(steps)};
  if (deployment.deleting) return {.waiting_for = "the Deployment's deletion"};
  if (deployment.paused) return WhilePaused(rollout, now);

  if (SelectorPinsHash(rollout)) {
    Plan plan = OnlyScale(rollout, now);
    plan.waiting_for = "a Deployment whose selector leaves pod-template-hash free";
    return plan;
  }
  if (const std::optional<int64_t> revision = RequestedRollback(deployment)) {
    if (rollout.current != nullptr) return {{AnswerRollback(rollout, *revision)}};
    // The template that is being left gets its revision, and as many pods as there is room for.
    return LimitGrowth(rollout, {CreateCurrent(rollout, rollout.desired, "the template is new")},
                       now);
  }
  return RollOut(rollout, now);
}

Plan PlanAsObserver(const Rollout& rollout) {
  const apps::Deployment& deployment = rollout.deployment;
  const bool observed = deployment.status.observed_generation >= deployment.generation;
  if (!observed || Undecodable(rollout.snapshot)) return {};
  return {UndoFailure(rollout)};
}

std::optional<std::string> Undecodable(const Snapshot& snapshot) {
  const apps::Deployment& deployment = *snapshot.deployment;
  if (deployment.undecodable) return "Deployment " + deployment.id.name;
  for (const auto& each : snapshot.replica_sets) {
    const bool concerns_it = each->owner.empty() || each->owner == deployment.id.uid;
    if (each->undecodable && concerns_it) return "ReplicaSet " + each->id.name;
  }
  return std::nullopt;
}

std::vector<Notice> StandingWarnings(const Rollout& rollout) {
  if (const auto name = Undecodable(rollout.snapshot)) {
    return {{"Undecodable", *name + " cannot be decoded. Nothing is changed until it can."}};
  }
  if (rollout.deployment.selector.empty()) {
    return {{"SelectingAll",
             "This deployment is selecting all pods. A non-empty selector is required."}};
  }
  std::vector<Notice> warnings = PolicyWarnings(rollout.deployment.annotations);
  if (SelectorPinsHash(rollout)) {
    warnings.push_back({"SelectorPinsHash",
                        "The selector constrains the label pod-template-hash, which the controller "
                        "sets, so it cannot match a new replica set. None is created. Create the "
                        "deployment again without that label in its selector."});
  }
  if (const std::string& other = rollout.snapshot.same_selector; !other.empty()) {
    warnings.push_back(
        {"SameSelector", "Deployment \"" + other +
                             "\" has the same selector. Both work, but Services, "
                             "autoscalers and kubectl cannot tell their pods apart."});
  }
  if (std::optional<Notice> notice = NoGoodRevision(rollout))
    warnings.push_back(std::move(*notice));
  return warnings;
}

}  // namespace deployment_controller::rollout

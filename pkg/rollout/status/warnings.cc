#include "rollout/status/warnings.h"

#include <algorithm>
#include <iterator>
#include "rollout/config/config_warnings.h"
#include "rollout/identity/new_replica_set.h"
#include "rollout/release/canary_view.h"
#include "rollout/revisions/recovery.h"
#include "rollout/revisions/stored_progress.h"

namespace deployment_controller::rollout {
namespace {

bool HasNothingToReturnTo(const Rollout& rollout) {
  const OnFailure policy = rollout.policy.on_failure;
  return policy != OnFailure::kNothing && !rollout.deployment.deleting &&
         !rollout.canary.Applies() && TemplateTimedOut(rollout) &&
         ReturnsTo(rollout, policy) == nullptr;
}

// What a plan that is at a step will do, where users may not expect it.
void WarnOfPlan(const Rollout& rollout, std::vector<Event>& warnings) {
  const Canary& canary = rollout.canary;
  if (!canary.record || !canary.HoldsBack() || canary.stage() == Stage::kPending) return;
  const std::string revision = "revision " + std::to_string(canary.record->place.revision);
  const bool may_be_adopted =
      canary.stable == nullptr &&
      std::ranges::any_of(rollout.snapshot.replica_sets,
                          [](const auto& each) { return each->owner.empty(); });
  if (canary.stable_is_down && !may_be_adopted) {
    const std::string state = canary.stable == nullptr
                                  ? "No ReplicaSet of a stable version is left"
                                  : "The stable version, ReplicaSet \"" + canary.stable->id.name +
                                        "\", has no pod that serves";
    warnings.push_back(
        {"StableDown",
         canary.IsAborted()
             ? state + ", and " + revision +
                   " stays aborted. Release a fix, or give the command retry."
             : state + ", and " + revision +
                   " still follows its plan. If it is the fix, give the command promote --full."});
  }
  if (rollout.desired == 0 && canary.stage() == Stage::kApproaching) {
    warnings.push_back({"PlanWaitsAtZero",
                        "The Deployment has 0 replicas, so " + revision + " waits at " +
                            canary.record->StepText() +
                            ". A scale-up will start the stable version beside it. To start only " +
                            revision + ", give the command promote --full."});
  }
}

// A Namespace's checks are meant only for those of its Deployments that have a plan.
void WarnOfChecks(const Rollout& rollout, std::vector<Event>& warnings) {
  const std::optional<Setting>& checks = rollout.policy.checks;
  if (!checks || !rollout.policy.follows_plans) return;
  if (!rollout.policy.plan && !rollout.canary.plan_is_hidden && !checks->inherited &&
      (rollout.snapshot.ns || !rollout.snapshot.onlooker_time)) {
    warnings.push_back(
        {"ChecksWithoutPlan",
         "The Deployment has checks but no canary plan, so nothing is checked, and a "
         "release goes out at once. Add the annotation deployment-controller.io/canary."});
  }
  const ChecksProblem& problem = rollout.snapshot.checks_problem;
  if (problem.is_new && rollout.canary.IsUnderWay() && rollout.canary.problem.empty()) {
    warnings.push_back(
        {"InvalidPlan", "The release that is under way goes on without one of its checks: " +
                            problem.text + ". That will hold up the next release."});
  }
}

// A mistake is worth hearing of before the next release runs into it. During a rollout, Stalled
// says the same. An inherited plan that does not suit the strategy is simply skipped.
std::optional<Event> InvalidPlanWarning(const Rollout& rollout) {
  const Canary& canary = rollout.canary;
  const std::optional<Setting>& plan = rollout.policy.plan;
  if (!plan || canary.problem.empty() || canary.HoldsBack()) return std::nullopt;
  if (plan->inherited && !canary.steps.empty() && !StrategyProblem(rollout).empty())
    return std::nullopt;
  return Event{"InvalidPlan", std::string("The ") + (plan->inherited ? "Namespace's " : "") +
                                  "canary plan cannot be followed: " + canary.problem +
                                  ". It will hold up the next release."};
}

}  // namespace

std::optional<Event> IgnoredAnnotationsWarning(const Policy& policy) {
  if (!policy.count_terminating_pods && policy.on_failure != OnFailure::kRestore && !policy.plan &&
      !policy.config && !policy.notify) {
    return std::nullopt;
  }
  return Event{"AnnotationIgnored",
               "canary, config, notify, on-failure: restore and pod-replacement-policy take effect "
               "only where "
               "deployment-controller runs the rollouts: with --mode=manage, or in a namespace "
               "that --mode=coexist manages."};
}

std::vector<Event> StandingWarnings(const Rollout& rollout) {
  if (const auto object = rollout.snapshot.Undecodable()) {
    return {{"Undecodable",
             Describe(*object) + " cannot be decoded. Nothing is changed until it can."}};
  }
  if (rollout.deployment.selector.empty()) {
    return {{"SelectingAll",
             "This deployment is selecting all pods. A non-empty selector is required."}};
  }
  std::vector<Event> warnings = PolicyWarnings(rollout.deployment, rollout.snapshot.ns.get());
  if (auto invalid = InvalidPlanWarning(rollout)) warnings.push_back(*std::move(invalid));
  WarnOfPlan(rollout, warnings);
  WarnOfChecks(rollout, warnings);
  if (rollout.policy.group && !rollout.policy.plan && rollout.policy.follows_plans &&
      (rollout.snapshot.ns || !rollout.snapshot.onlooker_time) && !rollout.canary.plan_is_hidden) {
    warnings.push_back(
        {"GroupWithoutPlan",
         "The Deployment is in a group but has no canary plan, so its releases go out at once, "
         "whatever the others do. Add the annotation deployment-controller.io/canary."});
  }
  if (rollout.policy.testers && !rollout.policy.testers->inherited && !rollout.policy.plan &&
      rollout.policy.follows_plans && (rollout.snapshot.ns || !rollout.snapshot.onlooker_time) &&
      !rollout.canary.plan_is_hidden) {
    warnings.push_back({"TestersWithoutPlan",
                        "The Deployment has testers but no canary plan, so its releases go out to "
                        "everybody at once. Add the annotation deployment-controller.io/canary."});
  }
  std::ranges::move(ConfigWarnings(rollout), std::back_inserter(warnings));
  std::ranges::copy(rollout.snapshot.audience.warnings, std::back_inserter(warnings));
  if (const Router* router = rollout.snapshot.facts.router.get()) {
    std::ranges::copy(router->traffic().warnings, std::back_inserter(warnings));
  }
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
  if (const apps::UnknownField& field = rollout.deployment.unknown_field; field.number != 0) {
    warnings.push_back(
        {"UnknownField",
         "A field of " + field.parent +
             " is set that this version of deployment-controller does not know (protobuf field " +
             std::to_string(field.number) + "). It has no effect. Upgrade deployment-controller."});
  }
  if (HasNothingToReturnTo(rollout)) {
    warnings.push_back({"NoGoodRevision",
                        "The rollout passed its progress deadline, and no other revision is known "
                        "to have completed with at least one replica. Nothing is changed."});
  }
  return warnings;
}

}  // namespace deployment_controller::rollout

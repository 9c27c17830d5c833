#include "rollout/traffic/route_needs.h"

#include <algorithm>

#include "rollout/records/testers_setting.h"
#include "rollout/revisions/completion.h"

namespace deployment_controller::rollout {

namespace {

std::string ProblemOfStepByPods(const Rollout& rollout, const Canary& canary) {
  const Router* router = rollout.snapshot.facts.router.get();
  if (router == nullptr || canary.stable == nullptr || !canary.present_step || !canary.record ||
      canary.record->stage == Stage::kFinishing || canary.record->stage == Stage::kDone)
    return "";
  const Traffic& traffic = router->traffic();
  if (!traffic.problem.empty() || UsesRouter(rollout, *canary.present_step)) return "";
  const bool misses_stable = !traffic.IsSelected(canary.stable->id.name);
  const bool misses_canary = RoutesBySelector(rollout) && rollout.current != nullptr &&
                             !traffic.IsSelected(rollout.current->id.name);
  if (!misses_stable && !misses_canary) return "";
  return "the step \"" + canary.present_step->ToString() +
         "\" goes by pods, and needs a Service whose selector and ports suit " +
         (misses_stable ? "stable's" : "the canary's") + " too";
}

// A Namespace's testers are meant only for those of its Deployments that have a gateway's route.
std::string ProblemOfTestersSetting(const Rollout& rollout) {
  const std::optional<Setting>& testers = rollout.policy.testers;
  if (!testers) return "";
  if (!rollout.policy.route || RoutesBySelector(rollout))
    return testers->inherited ? "" : "testers need an HTTPRoute or a GRPCRoute as the route";
  const kube::Result<TestersHeader> header = ParseTesters(testers->value);
  return header ? "" : header.error().message;
}

// The settings on which it depends whether the routes suit.
std::string AskedOfRoutes(const Policy& policy) {
  std::string text(policy.route.value_or(Setting()).value);
  if (policy.testers) text.append("\n").append(policy.testers->value);
  return text;
}

}  // namespace

RouteNames RoutesOf(const Rollout& rollout) {
  if (!rollout.policy.route) return {};
  kube::Result<RouteNames> names = ParseRoutes(rollout.policy.route->value);
  return names ? *std::move(names) : RouteNames();
}

bool RoutesBySelector(const Rollout& rollout) {
  const RouteNames names = RoutesOf(rollout);
  return !names.empty() && names.front().kind == RouteKind::kService;
}

bool CanShift(const Rollout& rollout) {
  return !rollout.deployment.recreate && (rollout.max_surge > 0 || rollout.desired == 0);
}

bool UsesRouter(const Rollout& rollout, const CanaryStep& step) {
  if (step.unit == CanaryStep::Unit::kPreview) return true;
  return rollout.policy.route && (step.ends_preview || !RoutesBySelector(rollout));
}

std::string RouteProblem(const Rollout& rollout, const Canary& canary) {
  if (std::string problem = ProblemOfStepByPods(rollout, canary); !problem.empty()) return problem;
  if (std::string problem = ProblemOfTestersSetting(rollout); !problem.empty()) return problem;
  const auto preview =
      std::ranges::find(canary.steps, CanaryStep::Unit::kPreview, &CanaryStep::unit);
  const bool previews = preview != canary.steps.end();
  const std::optional<Setting>& setting = rollout.policy.route;
  if (!setting) return previews ? "the step \"" + preview->ToString() + "\" needs a route" : "";
  if (const kube::Result<RouteNames> names = ParseRoutes(setting->value); !names)
    return names.error().message;
  if (!CanShift(rollout) && !RoutesBySelector(rollout))
    return "a route needs a maxSurge of at least 1";
  if (previews && rollout.max_surge < rollout.desired) {
    return "the step \"" + preview->ToString() + "\" needs a maxSurge of 100%";
  }
  // Without a stable version, there is nothing to split, and the routes are not watched.
  if (canary.Applies() && canary.stable == nullptr) return "";
  if (const Router* router = rollout.snapshot.facts.router.get()) return router->traffic().problem;
  const RouteNotes* notes = rollout.snapshot.hints.route.get();
  return notes != nullptr && notes->named == AskedOfRoutes(rollout.policy) ? notes->problem : "";
}

bool NeedsRouter(const Rollout& rollout) {
  if (!rollout.policy.follows_plans) return false;
  if (rollout.snapshot.holds_traffic) return true;
  if (rollout.current == nullptr || RoutesOf(rollout).empty()) return false;
  const Canary& canary = rollout.canary;
  if (canary.Applies()) {
    // After a missed deadline, the status still says what is wrong with the route.
    const bool missed_deadline =
        canary.IsAborted() && canary.record && canary.record->cause == AbortCause::kDeadline;
    return canary.stable != nullptr && (canary.IsUnderWay() || missed_deadline);
  }
  // A new Deployment may be applied before its route, so the first look waits for its pods.
  const RouteNotes* notes = rollout.snapshot.hints.route.get();
  return notes != nullptr &&
         (!notes->problem.empty() || (notes->is_new && CurrentIsComplete(rollout)));
}

std::shared_ptr<const RouteNotes> TrackRoute(const Rollout& rollout) {
  if (!rollout.policy.route || !rollout.policy.plan) return nullptr;
  const std::shared_ptr<const RouteNotes>& known = rollout.snapshot.hints.route;
  RouteNotes notes{.named = AskedOfRoutes(rollout.policy)};
  if (const Router* router = rollout.snapshot.facts.router.get()) {
    notes.problem = router->traffic().problem;
  } else if (known && known->named == notes.named) {
    // A problem that nothing watches any longer may have been mended.
    if (known->problem.empty() || NeedsRouter(rollout)) return known;
  } else {
    // A new process does not look at every route of the cluster again.
    notes.is_new = known || !IsObserved(rollout.deployment);
  }
  return std::make_shared<const RouteNotes>(std::move(notes));
}

}  // namespace deployment_controller::rollout

#include "explain/plan_view.h"

#include <algorithm>

#include <absl/strings/str_join.h>
#include "rollout/identity/standstill.h"
#include "rollout/records/annotations.h"
#include "rollout/records/canary_command.h"
#include "rollout/records/conditions.h"
#include "rollout/release/canary_tests.h"
#include "rollout/release/command_rules.h"
#include "rollout/traffic/course.h"
#include "rollout/traffic/route_needs.h"
#include "rollout/traffic/route_shares.h"
#include "rollout/traffic/step_sizes.h"

namespace deployment_controller::explain {

std::vector<Setting> SettingsOf(const rollout::Snapshot& snapshot) {
  std::vector<Setting> settings;
  for (const std::string_view key : rollout::kSettings) {
    const auto found = rollout::SettingOf(key, *snapshot.deployment, snapshot.ns.get());
    if (!found) continue;
    settings.push_back({std::string(key.substr(apps::kOwnPrefix.size())), std::string(found->value),
                        found->inherited});
    const auto fallback = rollout::SettingOf(key, apps::Deployment(), snapshot.ns.get());
    if (fallback && fallback->value != found->value) settings.back().overrides = fallback->value;
  }
  return settings;
}

std::vector<PlanStep> StepsOf(const rollout::Rollout& rollout) {
  std::vector<PlanStep> steps;
  for (const rollout::CanaryStep& step : rollout.canary.steps) {
    steps.push_back({step.SizeText(), CanaryPodsOf(rollout, step), step.HoldText()});
    if (rollout.policy.route && UsesRouter(rollout, step)) {
      steps.back().share = rollout::WithRoute(step, rollout.desired, rollout.max_surge).share;
    }
  }
  return steps;
}

std::optional<PlanProgress> ProgressOf(const rollout::Rollout& rollout, kube::WallTime now) {
  using std::chrono::seconds;
  using Verb = rollout::CanaryCommand::Verb;
  const std::optional<rollout::CanaryState> state = CanaryStateOf(rollout);
  const std::optional<rollout::CanaryRecord>& record = rollout.canary.record;
  if (!state || !record) return std::nullopt;

  const kube::Duration held = record->held.Elapsed(now);
  const apps::ReplicaSet* stable = rollout.canary.stable;
  PlanProgress progress{
      .state = *state,
      .awaits_start = record->stage == rollout::Stage::kPending && Standstill(rollout),
      .finishing = record->stage == rollout::Stage::kFinishing,
      .revision = record->place.revision,
      .step = record->place.step,
      .steps = rollout.canary.StepCount(),
      .attempt = record->place.attempt,
      .available = rollout.current != nullptr ? rollout.current->status.available : 0,
      .held = std::chrono::floor<seconds>(held),
      .clock_runs = record->held.since.has_value(),
      .stable_revision =
          std::string(stable != nullptr ? stable->annotations.Get(rollout::kRevision) : ""),
      .awaited_test = record->AwaitedTest(),
      .stable_is_down = rollout.canary.stable_is_down,
      .can_promote = static_cast<bool>(TargetOf(Verb::kPromote, rollout)),
      .can_promote_fully = static_cast<bool>(TargetOf(Verb::kPromoteFully, rollout)),
      .can_abort = static_cast<bool>(TargetOf(Verb::kAbort, rollout)),
      .can_retry = static_cast<bool>(TargetOf(Verb::kRetry, rollout))};
  if (const rollout::CanaryStep* step = rollout.canary.step(); step != nullptr && step->hold) {
    progress.hold_left = std::chrono::ceil<seconds>(*step->hold - std::min(held, *step->hold));
  }
  const bool has_held = record->held != rollout::Stopwatch();
  if (rollout.current != nullptr && has_held && rollout.desired > 0)
    progress.job = JobNameOf(*rollout.current, *record);
  if (const auto* stored = FindCondition(rollout.deployment.status.conditions, rollout::kCanary)) {
    progress.message = stored->message;
  }
  return progress;
}

std::optional<Traffic> TrafficOf(const rollout::Rollout& rollout) {
  const rollout::Router* router = rollout.snapshot.facts.router.get();
  if (router == nullptr || rollout.current == nullptr) return std::nullopt;
  const rollout::Traffic& seen = router->traffic();
  if (seen.routes.empty()) return std::nullopt;
  const rollout::TrafficSide canary = seen.SideOf(rollout.current->id.name);
  Traffic traffic{.route = absl::StrJoin(seen.routes, ", "),
                  .share = canary.share,
                  .by_pods = seen.pinned.empty() ? seen.by_pods : 0,
                  .accepted = seen.accepted && seen.objection.empty(),
                  .canary_services = canary.services,
                  .bypasses = seen.bypasses,
                  .testers = seen.testers};
  if (rollout.canary.stable != nullptr)
    traffic.stable_services = seen.SideOf(rollout.canary.stable->id.name).services;
  return traffic;
}

}  // namespace deployment_controller::explain

#include "explain/plan_text.h"

#include <algorithm>

#include "kube/util/duration.h"
#include "rollout/records/canary_plan.h"

namespace deployment_controller::explain {
namespace {

using rollout::CanaryState;

constexpr size_t kMostBriefSteps = 5;

std::string Activity(CanaryState state) {
  switch (state) {
    case CanaryState::kAdvancing:
      return "advancing";
    case CanaryState::kBaking:
      return "baking";
    case CanaryState::kAwaitingPromotion:
      return "awaiting promotion";
    case CanaryState::kAwaitingEvidence:
      return "waiting for the checks";
    case CanaryState::kAwaitingGroup:
      return "waiting for its group";
    case CanaryState::kTesting:
      return "testing";
    case CanaryState::kAborted:
      return "aborted";
  }
  return "";
}

std::string StateOfStep(const PlanProgress& progress, int32_t number, const PlanStep& step) {
  if (progress.finishing || number < progress.step) return "passed";
  if (number > progress.step) return "";
  if (progress.awaits_start) return "not started";
  if (progress.state == CanaryState::kAborted) return Activity(progress.state);
  return Activity(progress.state) + TimeInHold(progress) + "; " +
         std::to_string(progress.available) + " of " + std::to_string(step.pods) + " available";
}

}  // namespace

std::string PlaceInPlan(const PlanProgress& progress) {
  if (progress.awaits_start) return "the plan has not started";
  if (progress.finishing) return "all steps passed, finishing";
  if (progress.state == CanaryState::kAborted) return "aborted at " + progress.StepText();
  return progress.StepText() + ", " + Activity(progress.state);
}

std::string TimeInHold(const PlanProgress& progress) {
  if (progress.state == CanaryState::kAwaitingPromotion || progress.state == CanaryState::kTesting)
    return " for " + Age(progress.held);
  if (progress.state != CanaryState::kBaking || !progress.hold_left) return "";
  return ", " + kube::FormatDuration(*progress.hold_left) + " left" +
         (progress.clock_runs ? "" : " (stopped)");
}

std::vector<Row> PlanRows(const Explanation& e, bool brief) {
  size_t first = 0;
  size_t end = e.plan.size();
  if (brief && e.progress && end > kMostBriefSteps) {
    // The step before the present one is kept, so that the eye can follow.
    first = std::min(static_cast<size_t>(std::max(e.progress->step - 2, 0)), end - kMostBriefSteps);
    end = first + kMostBriefSteps;
  }
  std::vector<Row> rows = {{"  STEP", "SIZE", "PODS", "HOLD", e.progress ? "STATE" : ""}};
  constexpr ptrdiff_t kShareColumn = 3;
  const bool has_shares =
      std::ranges::any_of(e.plan, [](const PlanStep& each) { return each.share.has_value(); });
  if (has_shares) rows.back().insert(rows.back().begin() + kShareColumn, "REQUESTS");
  for (size_t index = first; index < end; ++index) {
    const PlanStep& step = e.plan[index];
    const auto number = static_cast<int32_t>(index + 1);
    const bool present = e.progress && !e.progress->finishing && e.progress->step == number;
    rows.push_back({(present ? "> " : "  ") + std::to_string(number), step.size,
                    std::to_string(step.pods), step.hold,
                    e.progress ? StateOfStep(*e.progress, number, step) : ""});
    if (has_shares) {
      rows.back().insert(rows.back().begin() + kShareColumn,
                         step.share ? rollout::ShareText(*step.share) : "by pods");
    }
  }
  return rows;
}

}  // namespace deployment_controller::explain

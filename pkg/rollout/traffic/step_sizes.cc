#include "rollout/traffic/step_sizes.h"

#include <algorithm>
#include "rollout/group/member.h"
#include "rollout/identity/standstill.h"
#include "rollout/sizing/availability.h"
#include "rollout/traffic/course.h"
#include "rollout/traffic/route_needs.h"
#include "rollout/traffic/route_shares.h"

namespace deployment_controller::rollout {

namespace {

bool RouteIsAt(const Rollout& rollout, const CanaryStep& step) {
  const std::optional<Course> course = CourseOf(rollout);
  if (!course || !ControlsRequests(rollout, *course)) return false;
  const Router& router = *rollout.snapshot.facts.router;
  const RoutedStep wanted = WithRoute(step, rollout.desired, rollout.max_surge);
  return course->split.other_share == wanted.share && router.Has(course->split) &&
         router.traffic().settled && rollout.current->size == wanted.canary &&
         rollout.canary.stable->size == wanted.stable;
}

}  // namespace

bool GoesByPods(const Rollout& rollout, const CanaryStep& step) {
  if (!UsesRouter(rollout, step)) return true;
  if (!rollout.canary.stable_is_down || step.unit == CanaryStep::Unit::kPreview) return false;
  return !CourseOf(rollout).value_or(Course()).step;
}

bool LacksRouting(const Rollout& rollout, const CanaryStep& step) {
  if (GoesByPods(rollout, step)) return false;
  const std::optional<Course> course = CourseOf(rollout);
  return !course || !ControlsRequests(rollout, *course);
}

bool HasSizesOf(const Rollout& rollout, const CanaryStep& step) {
  if (rollout.current == nullptr) return false;
  if (!GoesByPods(rollout, step)) return RouteIsAt(rollout, step);
  const int64_t canary = step.PodsOf(rollout.desired);
  const int64_t stable = std::max<int64_t>(rollout.desired - canary, 1);
  if (rollout.current->size != canary) return false;
  // While stable is down, the pods of an earlier canary stay.
  if (rollout.canary.stable == nullptr || rollout.canary.stable_is_down) return true;
  return rollout.canary.stable->size == stable && rollout.TotalSize() == canary + stable;
}

int64_t CanaryPodsOf(const Rollout& rollout, const CanaryStep& step) {
  if (GoesByPods(rollout, step)) return step.PodsOf(rollout.desired);
  return WithRoute(step, rollout.desired, rollout.max_surge).canary;
}

bool CanaryIsUp(const Rollout& rollout, const CanaryStep& step) {
  return rollout.current != nullptr && LastingPods(*rollout.current) >= CanaryPodsOf(rollout, step);
}

std::optional<Wait> HoldOf(const Rollout& rollout) {
  if (std::optional<Wait> standstill = Standstill(rollout)) return standstill;
  const CanaryStep* step = rollout.canary.step();
  if (step == nullptr) return wait_for::ValidPlan{};
  if (rollout.desired == 0) return wait_for::Replicas{};
  const CanaryRecord& record = rollout.canary.record.value_or(CanaryRecord());
  if (rollout.canary.AwaitsGroup())
    return wait_for::Group{MembersBehind(rollout.snapshot.group, record.place.step)};
  if (step->IsManual()) return wait_for::Promotion{};
  if (!step->hold) return wait_for::Test{step->cron_job};
  if (record.stage == Stage::kAwaiting) return wait_for::Evidence{};
  // Findings wake the Deployment by themselves.
  const kube::Duration extra = rollout.policy.checks ? kLastMeasurementTime : kube::Duration();
  return wait_for::EndOfHold{record.held.Reaches(*step->hold + extra)};
}

}  // namespace deployment_controller::rollout

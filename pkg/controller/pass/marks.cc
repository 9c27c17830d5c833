#include "controller/pass/marks.h"

#include <algorithm>

#include "apps/fence.h"
#include "rollout/identity/template_identity.h"
#include "rollout/planner/held.h"
#include "rollout/records/conditions.h"
#include "rollout/revisions/completion.h"

namespace deployment_controller::controller {
namespace {

constexpr std::string_view kKeepFenced = "the built-in controller must not get a held release";

bool IsMarked(const apps::ReplicaSet& replica_set, const apps::Deployment& deployment) {
  return replica_set.owner == deployment.id.uid &&
         apps::HasMark(replica_set.annotations, deployment.id.uid);
}

std::string PlainMark(const apps::Deployment& deployment) { return deployment.id.uid.ToString(); }

// An edit of a ConfigMap does not change it, and so hands no held release over.
std::string MarkWithTemplate(const rollout::Rollout& rollout) {
  return PlainMark(rollout.deployment) + '/' + rollout.snapshot.Applied().digest.ToString();
}

bool HasMarkedTemplate(const rollout::Rollout& rollout) {
  const apps::Deployment& deployment = rollout.deployment;
  return deployment.annotations.Get(apps::kHeldMark) == MarkWithTemplate(rollout) ||
         (rollout.current != nullptr && IsMarked(*rollout.current, deployment));
}

bool MayChangeMarks(const rollout::Rollout& rollout, Fencing fencing) {
  return (fencing == Fencing::kByLabel || fencing == Fencing::kByMarks) &&
         !rollout.snapshot.Undecodable() && !rollout.deployment.deleting &&
         !AwaitsComparison(rollout);
}

rollout::Steps MarkReplicaSets(const rollout::Rollout& rollout, bool idle_too) {
  rollout::Steps steps;
  for (const apps::ReplicaSet* each : rollout.all) {
    // The newest never counts as idle, so that some ReplicaSet has the mark at 0 replicas too.
    const bool idle = each->size == 0 && each != rollout.current && each != rollout.all.back();
    if (IsMarked(*each, rollout.deployment) || each->deleting || (idle && !idle_too)) continue;
    steps.push_back({rollout::Annotate{each->id.name,
                                       "mark ReplicaSet " + each->id.name + " as held",
                                       {{apps::kHeldMark, PlainMark(rollout.deployment)}}},
                     kKeepFenced});
  }
  return steps;
}

// The mark that the Deployment should get, or an empty text if the one that it has will do.
std::string DueMark(const rollout::Rollout& rollout, Fencing fencing) {
  const apps::Deployment& deployment = rollout.deployment;
  const bool marked = apps::HasMark(deployment.annotations, deployment.id.uid);
  // A template that has come in a pause, and without the label, is the built-in controller's.
  if (fencing == Fencing::kByMarks && !HasMarkedTemplate(rollout)) {
    return marked ? "" : PlainMark(deployment);
  }
  // Apiservers of two versions give one template two digests. Only an edit may change the mark.
  const std::string_view stored = deployment.annotations.Get(apps::kHeldMark);
  if (marked && stored != PlainMark(deployment) && rollout::IsObserved(deployment)) return "";
  const std::string wanted = MarkWithTemplate(rollout);
  return stored == wanted ? "" : wanted;
}

// Whether the status and the route show no more of a release.
bool IsWoundUp(const rollout::Rollout& rollout) {
  return rollout::IsObserved(rollout.deployment) && !rollout.snapshot.holds_traffic &&
         FindCondition(rollout.deployment.status.conditions, rollout::kCanary) == nullptr;
}

}  // namespace

bool HasMarkedReplicaSet(const rollout::Snapshot& snapshot) {
  return std::ranges::any_of(snapshot.replica_sets, [&](const auto& each) {
    return IsMarked(*each, *snapshot.deployment);
  });
}

bool MarksStillKeep(const rollout::Rollout& rollout) {
  if (!HasMarkedReplicaSet(rollout.snapshot)) return false;
  // In a pause, the built-in controller would not start a new template, but would scale the canary.
  return HasMarkedTemplate(rollout) || rollout.deployment.paused || rollout.snapshot.config.wait ||
         AwaitsComparison(rollout) || rollout.snapshot.Undecodable();
}

rollout::Steps MarkBeforeSteps(const rollout::Rollout& rollout, Fencing fencing) {
  if (!MayChangeMarks(rollout, fencing) || !IsHeld(rollout)) return {};
  rollout::Steps steps = MarkReplicaSets(rollout, /*idle_too=*/false);
  if (std::string mark = DueMark(rollout, fencing); !mark.empty()) {
    steps.push_back({rollout::MarkDeployment{std::move(mark)}, kKeepFenced});
  }
  return steps;
}

void MarkNewReplicaSet(const rollout::Rollout& rollout, Fencing fencing, rollout::Steps& steps) {
  for (rollout::Step& step : steps) {
    auto* create = std::get_if<rollout::Create>(&step.action);
    if (create == nullptr || !MayChangeMarks(rollout, fencing) || !IsHeld(rollout)) continue;
    create->replica_set.annotations.Set(apps::kHeldMark, PlainMark(rollout.deployment));
  }
}

rollout::Steps TidyMarks(const rollout::Rollout& rollout, Fencing fencing) {
  if (!MayChangeMarks(rollout, fencing)) return {};
  if (IsHeld(rollout)) return MarkReplicaSets(rollout, /*idle_too=*/true);
  return IsWoundUp(rollout) ? LiftMarks(rollout.snapshot) : rollout::Steps();
}

rollout::Steps LiftMarks(const rollout::Snapshot& snapshot) {
  constexpr std::string_view kNotHeld = "no release is held";
  const apps::Deployment& deployment = *snapshot.deployment;
  rollout::Steps steps;
  for (const auto& each : snapshot.replica_sets) {
    if (!IsMarked(*each, deployment)) continue;
    steps.push_back(
        {rollout::Annotate{.name = each->id.name,
                           .description = "lift the mark of ReplicaSet " + each->id.name,
                           .remove = {apps::kHeldMark}},
         kNotHeld});
  }
  if (apps::HasMark(deployment.annotations, deployment.id.uid)) {
    steps.push_back({rollout::MarkDeployment{}, kNotHeld});
  }
  return steps;
}

}  // namespace deployment_controller::controller

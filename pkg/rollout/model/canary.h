#pragma once

#include <optional>
#include <string>
#include <vector>
#include "apps/replica_set.h"
#include "rollout/records/canary_plan.h"
#include "rollout/records/canary_record.h"

namespace deployment_controller::rollout {

// The releases of a Deployment's ReplicaSets, as their records tell them. The canary is the
// Rollout's `current`. release/machine.h moves the records on, and release/canary_goal.h has the
// sizes that follow from them.

struct KnownRelease {
  const apps::ReplicaSet* replica_set = nullptr;
  // The stored record or, where that is missing, the one that release/take_over.h gives it.
  CanaryRecord record;
};

struct Canary {
  // Every ReplicaSet but the canary, oldest first.
  std::vector<KnownRelease> others;
  // The record of the present template. Until one is stored for its revision, it is in kPending, or
  // in kAborted if the status shows a failure. It is empty where no plan has any bearing.
  std::optional<CanaryRecord> record;
  // Why the present template runs no steps, although its record does not say so yet.
  std::optional<Exemption> exemption;

  // The version that serves beside the canary. It is null if no ReplicaSet can.
  const apps::ReplicaSet* stable = nullptr;
  // A plan applies, and stable is missing or in trouble.
  bool stable_is_down = false;

  // These are set whenever the Deployment has a plan, even at rest. The steps are empty if the plan
  // cannot be read.
  CanaryPlan steps;
  // Why the plan cannot be followed, or an empty text. It completes "The plan cannot be followed:".
  std::string problem;
  // The plan is that of a Namespace which cannot be read. Only the record knows the present step.
  bool plan_is_hidden = false;
  std::optional<CanaryStep> present_step;

  Stage stage() const { return record && !exemption ? record->stage : Stage::kDone; }
  bool Applies() const { return stage() != Stage::kDone; }
  bool IsAborted() const { return stage() == Stage::kAborted; }
  bool IsUnderWay() const { return Applies() && record && record->IsUnderWay(); }
  bool HasReachedStep() const { return step() != nullptr && record && record->HasReachedStep(); }
  // Whether it would pass its step, if the rest of its group were ready too.
  bool AwaitsGroup() const {
    return step() != nullptr && record && record->clearance != Clearance::kNone;
  }
  // Whether the canary is kept from getting every replica.
  bool HoldsBack() const { return Applies() && stage() != Stage::kFinishing; }
  // The number of steps in the plan, or else in the last one that could be read.
  int32_t StepCount() const {
    if (!steps.empty() && stage() == Stage::kPending) return static_cast<int32_t>(steps.size());
    return record ? record->steps : 1;
  }
  // Null unless a step is under way or about to begin, and the plan can be followed.
  const CanaryStep* step() const {
    return HoldsBack() && !IsAborted() && problem.empty() && present_step ? &*present_step
                                                                          : nullptr;
  }
};

}  // namespace deployment_controller::rollout

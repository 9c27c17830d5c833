#pragma once

#include <optional>

#include "diagnosis/diagnosis.h"

namespace deployment_controller::diagnosis {

// The arguments of one call of Diagnose or DiagnoseAtOnce.
struct DiagnosisInput {
  const rollout::Rollout& rollout;
  const std::optional<Stall>& previous;
  apps::Timestamp now;
  bool at_once = false;  // Trouble counts however briefly it has lasted.
};

// Looks for a stall in one ReplicaSet and its pods, and adds what it finds to `diagnosis`.
void CheckRevision(const DiagnosisInput& input, const apps::ReplicaSet& revision,
                   Diagnosis& diagnosis);

}  // namespace deployment_controller::diagnosis

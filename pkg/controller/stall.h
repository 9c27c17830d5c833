#pragma once

#include <optional>

#include "diagnosis/diagnosis.h"
#include "rollout/rollout.h"

// Joins a rollout, its diagnosis and the Stalled condition.
namespace deployment_controller::controller {

std::optional<diagnosis::Stall> StoredStall(const apps::Deployment& deployment);

// `previous` is the last answer, if that is known better than from the stored condition.
diagnosis::Diagnosis DiagnoseRollout(const rollout::Rollout& rollout, apps::Timestamp now,
                                     const diagnosis::Stall* previous = nullptr);

// The condition is present only while it is true.
void RecordStall(const std::optional<diagnosis::Stall>& stall, apps::Timestamp now,
                 apps::Conditions& conditions);

}  // namespace deployment_controller::controller

#pragma once

#include <optional>
#include <string>

#include "diagnosis/stall.h"
#include "rollout/rollout.h"

// The LastFailure condition, which keeps the cause of a failed rollout after its pods have gone.
namespace deployment_controller::diagnosis {

// The condition for the present template, whose recovery is about to begin. `cause` comes from
// DiagnoseAtOnce. The result is empty if the stored condition has already said it all, as after a
// restart.
std::optional<apps::Condition> DescribeFailure(const rollout::Rollout& rollout,
                                               const std::optional<Stall>& cause,
                                               apps::Timestamp now);

// Whether the condition should go: a later release has completed, or on-failure is no longer set.
bool FailureIsOver(const rollout::Rollout& rollout);

// For a Deployment that has the condition, or is past its deadline: the reason, for a metric's
// label.
std::optional<std::string> FailureReason(const apps::Deployment& deployment);

}  // namespace deployment_controller::diagnosis

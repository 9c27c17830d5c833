#pragma once

#include <optional>
#include <string>

#include "diagnosis/stall.h"
#include "rollout/model/rollout.h"

// The LastFailure condition, which keeps the cause of a failed rollout after its pods have gone.
namespace deployment_controller::diagnosis {

// The condition for the present template, whose recovery is about to begin. `cause` comes from
// DiagnoseAtOnce. The result is empty if the stored condition has already said it all, as after a
// restart.
std::optional<apps::Condition> DescribeFailure(const rollout::Rollout& rollout,
                                               const std::optional<Stall>& cause,
                                               apps::Timestamp now);

// Whether the stored condition names no cause, although the failed pods are still there and may yet
// show one. That happens when a pause holds the recovery up.
bool CauseIsMissing(const rollout::Rollout& rollout);

// Whether `cause` may explain a failure that came before it was seen. A pod that outlasts its grace
// period only afterwards does not, and the recovery itself may have ended it.
bool CanShowLate(const Stall& cause);

// For an aborted plan: the message of the condition in `conditions` or, until that is there, what
// it would say about `cause`.
std::string AbortMessage(const rollout::Rollout& rollout, const std::optional<Stall>& cause,
                         const apps::Conditions& conditions);

// Whether the condition should go: a later release has completed, or nothing guards the rollouts.
bool FailureIsOver(const rollout::Rollout& rollout);

// For a Deployment that has the condition, or is past its deadline: the reason, for a metric's
// label.
std::optional<std::string> FailureReason(const apps::Deployment& deployment);

}  // namespace deployment_controller::diagnosis

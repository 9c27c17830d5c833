#pragma once

#include <vector>

#include "controller/pass/diagnose.h"
#include "controller/pass/pass.h"

// What a pass tells the user beyond Kubernetes' own status: our conditions, and Warnings.
namespace deployment_controller::controller {

// Adds those standing Warnings to the pass's Events that have not been sent yet.
void SendNewWarnings(Pass& pass, const rollout::Rollout& rollout);

// Keeps the cause of a failure for the status. The recovery goes ahead in the next pass, even if
// the status cannot be written now.
void KeepCause(Pass& pass, const rollout::Rollout& rollout, const Findings& findings,
               apps::Timestamp now);

// Whether there is a stall, and the stored status does not have its reason yet.
bool HasNewStall(const rollout::Rollout& rollout, const Findings& findings);

// Brings our conditions up to date. Returns the Warnings to send once they are stored.
std::vector<rollout::Event> AddOwnConditions(Pass& pass, const rollout::Rollout& rollout,
                                             const Findings& findings, apps::Timestamp now,
                                             apps::Conditions& conditions);

}  // namespace deployment_controller::controller

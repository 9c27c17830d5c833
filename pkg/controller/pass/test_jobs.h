#pragma once

#include "controller/pass/pass.h"
#include "kube/util/result.h"
#include "rollout/model/plan.h"

namespace deployment_controller::controller {

// Gives the snapshot the CronJobs of its plan, and the Jobs of its ReplicaSets.
void LookUpTests(Pass& pass);

// These put the result into the snapshot.
kube::Result<void> WriteJob(Pass& pass, const rollout::StartTest& write);
kube::Result<void> WriteJob(Pass& pass, const rollout::StopTest& write);

}  // namespace deployment_controller::controller

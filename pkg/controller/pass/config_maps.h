#pragma once

#include "controller/pass/pass.h"
#include "rollout/model/plan.h"

namespace deployment_controller::controller {

// A pass's dealings with ConfigMaps: it finds them, runs the stage of rollout/config/rolled_out.h,
// and writes the copies.

// Gives the snapshot a Deployment as the server has it, in the form in which it is rolled out. The
// ConfigMaps are looked up for the pass's first Deployment, and again after each edit.
void AdoptDeployment(Pass& pass, std::shared_ptr<const apps::Deployment> stored);

// Runs the stage again. Call it whenever a reply has changed the snapshot's ReplicaSets.
void RollOutAgain(Pass& pass);

// These put the reply into the snapshot. If that shows it to be out of date, the error is
// kConflict.
kube::Result<void> WriteCopy(Pass& pass, const rollout::CopyConfigMap& write);
kube::Result<void> WriteCopy(Pass& pass, const rollout::OwnCopy& write);
kube::Result<void> WriteCopy(Pass& pass, const rollout::DeleteCopy& write);

}  // namespace deployment_controller::controller

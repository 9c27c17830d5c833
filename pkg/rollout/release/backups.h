#pragma once

#include <optional>

#include "kube/util/clock.h"
#include "rollout/model/rollout.h"
#include "rollout/model/wait.h"

// A backup may restore a Deployment before its ReplicaSets, which have the gate, the abort and the
// stable version. A ReplicaSet that we created meanwhile would take the canary's name, and go out
// as a first template.
namespace deployment_controller::rollout {

// Set for the first seconds of a Deployment that has a plan, and has arrived with a revision whose
// ReplicaSet is not there yet.
std::optional<wait_for::RestOfBackup> WaitForRestOfBackup(const Rollout& rollout,
                                                          kube::WallTime now);

}  // namespace deployment_controller::rollout

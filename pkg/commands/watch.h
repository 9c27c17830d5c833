#pragma once

#include "cli/options.h"
#include "commands/connection.h"
#include "kube/util/result.h"

namespace deployment_controller::commands {

// `explain NAME --watch`. Succeeds once the rollout is complete. Fails, with the cause, once it has
// failed or been rolled back, the Deployment is gone, or the timeout has passed. It waits out an
// apiserver's absence. With --revision, it also fails once the spec has another revision's
// template.
//
// For a group, every member must complete, and the failure of any one counts.
//
// It keeps one watch open, and reads the Deployment with its ReplicaSets and pods after a change,
// but at most once a second. Without a change it reads them every 15 s.
kube::Result<void> Watch(const Connection& connection, const cli::Options& options);

}  // namespace deployment_controller::commands

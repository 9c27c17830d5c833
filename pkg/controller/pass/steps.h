#pragma once

#include "controller/pass/executor.h"
#include "controller/pass/pass.h"

namespace deployment_controller::controller {

// The first half of a pass. It asks the planner and takes the steps, again and again, until the
// plan has no steps or one of them fails, or until an aborted canary has lost its requests. It
// returns whether the pass should go on to the status.
bool TakeSteps(Pass& pass, Executor& executor);

}  // namespace deployment_controller::controller

#pragma once

#include "controller/pass_state.h"

namespace deployment_controller::controller {

// The end of a pass: judges and diagnoses the rollout, writes the status if it has changed, and
// announces what is new.
void Conclude(PassState& pass);

}  // namespace deployment_controller::controller

#pragma once

#include "controller/pass/pass.h"

namespace deployment_controller::controller {

// Gives the snapshot the sinks that the Deployment has chosen, and the deliveries that are over.
void LookUpAudience(Pass& pass);

// Hands the Notifier each entry of the history that is still to be told. It comes at the end of a
// pass, so that only what is stored is told.
void TellHistory(Pass& pass);

// Tells the stored Stalled condition. Nothing records that, so a restart may lose it.
void TellStall(Pass& pass);

}  // namespace deployment_controller::controller

#pragma once

#include <optional>

#include "controller/pass.h"
#include "diagnosis/stall.h"

namespace deployment_controller::controller {

struct Findings {
  std::optional<diagnosis::Stall> stall;
  // True if a recovery was waiting for its cause, and that is now as well known as it will be.
  bool cause_is_known = false;
  std::optional<diagnosis::Stall> cause;
};

// Runs the diagnosis for a pass. It asks for the Events of a troubled pod, with a growing delay
// between reads, and uses those that have arrived. It never waits for them.
Findings Diagnose(Pass& pass, const rollout::Rollout& rollout, apps::Timestamp now);

}  // namespace deployment_controller::controller

#pragma once

#include <string_view>

#include "rollout/records/canary_record.h"

namespace deployment_controller::rollout {

// The reason that the condition kLastFailure and the history give for the abort in `record`. It is
// empty after a crash or a missed deadline, where only a diagnosis of the pods can tell.
std::string_view ReasonOfAbort(const CanaryRecord& record);

}  // namespace deployment_controller::rollout

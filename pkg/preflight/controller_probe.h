#pragma once

#include <stop_token>
#include <string>

#include "kube/client/client.h"
#include "mode/mode.h"
#include "preflight/check.h"

namespace deployment_controller::preflight {

// Finds out whether another Deployment controller is at work now. It creates a Deployment, the
// probe, in `ns` and sees who writes its status. Existing objects would only tell who was at work
// in the past. The probe is always deleted, even if `stop` fires. In shadow mode the check does
// nothing.
Findings CheckBuiltInController(const kube::client::Client& client, Mode mode,
                                const std::string& ns, const std::stop_token& stop);

}  // namespace deployment_controller::preflight

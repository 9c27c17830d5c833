#pragma once

#include "kube/client/config.h"
#include "kube/util/clock.h"
#include "preflight/check.h"

namespace deployment_controller::preflight {

// The dates of the CA and of the client certificate in `config`. Silent on what it cannot read,
// which client::Client::Connect reports.
Findings CheckCertificateDates(const kube::client::Config& config, kube::WallTime now);

}  // namespace deployment_controller::preflight

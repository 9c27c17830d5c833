#pragma once

#include "kube/client/config.h"
#include "kube/util/clock.h"
#include "preflight/check.h"

namespace deployment_controller::preflight {

// Checks the dates of the CA and of the client certificate in `config`. It reports nothing about a
// file that it cannot read, because client::Client::Connect reports that.
Findings CheckCertificateDates(const kube::client::Config& config, kube::WallTime now);

}  // namespace deployment_controller::preflight

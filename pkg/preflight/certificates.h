#pragma once

#include "kube/client/config.h"
#include "kube/util/clock.h"
#include "preflight/check.h"

namespace kube::preflight {

// The dates of the CA and of the client certificate in `config`. Silent on what it cannot read,
// which client::Client::Connect reports.
Findings CheckCertificateDates(const client::Config& config, WallTime now);

}  // namespace kube::preflight

#pragma once

#include <vector>

#include "kube/client/config.h"
#include "kube/util/result.h"
#include "preflight/check.h"
#include "preflight/settings.h"

// What can be known about the daemon's set-up without a server.
namespace deployment_controller::preflight {

// Returns the checks IgnoreList, Kubeconfig, CertificateExpiry, HTTPProxy and MetricsPort. `usable`
// is the outcome of loading `config` and making a client from it. The arguments must outlive the
// checks.
std::vector<Check> LocalChecks(const kube::client::Config& config, const kube::Result<void>& usable,
                               const DaemonSettings& settings,
                               const std::vector<std::string>& ignored);

// Runs the local checks for a daemon that is starting. Logs the warnings, and returns the errors as
// one line.
kube::Result<void> CheckAtStart(const kube::client::Config& config, const DaemonSettings& settings,
                                const std::vector<std::string>& ignored);

}  // namespace deployment_controller::preflight

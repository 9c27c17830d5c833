#pragma once

#include <string>

#include "kube/metrics/registry.h"

namespace kube::metrics {

// Upstream's leader_election_master_status, at 0. Set it to 1 while leading.
inline Gauge AddLeaderStatus(Registry& registry, const std::string& lease_name) {
  return registry
      .AddGauge("leader_election_master_status", "1 while this process holds the Lease, else 0.")
      .With({{"name", lease_name}});
}

}  // namespace kube::metrics

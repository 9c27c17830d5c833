#pragma once

#include <string>
#include <vector>

#include "kube/metrics/registry.h"

namespace kube::metrics {

// The process_* families of Prometheus' client libraries, read from the kernel at each scrape.
[[nodiscard]] std::vector<Registration> CollectProcessMetrics(Registry& registry);

}  // namespace kube::metrics

#pragma once

#include <string>
#include <vector>

#include "metrics/registry.h"

namespace kube::metrics {

// The process_* families of Prometheus' client libraries, read from the kernel at each scrape.
[[nodiscard]] std::vector<Registration> CollectProcessMetrics(Registry& registry);

// deployment_controller_build_info.
void AddBuildInfo(Registry& registry, const std::string& version, const std::string& transport);

}  // namespace kube::metrics

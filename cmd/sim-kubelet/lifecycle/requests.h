#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "kube/util/clock.h"

// The requests that simulated pods pretend to serve, so that checks have something to measure.
namespace deployment_controller::lifecycle {

inline constexpr int kRequestsPerSecond = 50;

// The metrics of those `pods` that are ready, in Prometheus' text format. Each has served
// kRequestsPerSecond since it turned ready. A pure function.
//
// Words in an image's name or in a ConfigMap change the answers: "http-errors" fails 20% of them,
// or "http-errors-PERCENT", and "http-slow" makes each take 400 ms and not 40, or "http-slow-MS".
std::string RequestMetrics(const std::vector<const nlohmann::json*>& pods, kube::WallTime now);

}  // namespace deployment_controller::lifecycle

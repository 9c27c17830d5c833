#pragma once

#include <string>

#include "test/benchmark/compare/figure.h"

namespace deployment_controller::bench {

// A pair of bars for each figure that has a ratio, each pair on a scale of its own.
std::string SvgChart(Figures figures);

}  // namespace deployment_controller::bench

#pragma once

#include <string>

#include "test/benchmark_compare/figure.h"

namespace kube::bench {

// A pair of bars for each figure that has a ratio, each pair on a scale of its own.
std::string SvgChart(Figures figures);

}  // namespace kube::bench

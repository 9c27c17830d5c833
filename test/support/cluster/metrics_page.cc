#include "test/support/cluster/metrics_page.h"

#include <sstream>

namespace kube::test {

std::map<std::string, double> SeriesOnPage(const std::string& page) {
  std::map<std::string, double> series;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const size_t gap = line.rfind(' ');
    series[line.substr(0, gap)] = std::stod(line.substr(gap));
  }
  return series;
}

double MetricOnPage(const std::string& page, std::string_view name, std::string_view label) {
  double sum = 0;
  for (const auto& [key, value] : SeriesOnPage(page)) {
    if (key.substr(0, key.find('{')) == name && key.find(label) != std::string::npos) sum += value;
  }
  return sum;
}

}  // namespace kube::test

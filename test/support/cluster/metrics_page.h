#pragma once

#include <map>
#include <string>
#include <string_view>

// Reading Prometheus' text format.
namespace kube::test {

// The values, by name and labels as they are written on the page.
std::map<std::string, double> SeriesOnPage(const std::string& page);

// The sum of a metric's series, or of those whose labels contain `label`: `code="200"`.
double MetricOnPage(const std::string& page, std::string_view name, std::string_view label = {});

}  // namespace kube::test

#include "requests.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>

#include "config_maps.h"
#include "container.h"
#include "kube/api/timestamp.h"

namespace deployment_controller::lifecycle {
namespace {

constexpr int kUsualMilliseconds = 40;
constexpr int kBucketMilliseconds[] = {25, 50, 100, 250, 500, 1000, 2500, 10000};

struct Served {
  std::string labels;
  int64_t requests = 0;
  int64_t error_percent = 0;
  int64_t milliseconds = kUsualMilliseconds;
};

std::optional<kube::api::Timestamp> ReadySince(const nlohmann::json& pod) {
  for (const nlohmann::json& condition :
       pod.value("/status/conditions"_json_pointer, nlohmann::json())) {
    if (condition.value("type", "") != "Ready" || condition.value("status", "") != "True") continue;
    const nlohmann::json since = condition.value("lastTransitionTime", nlohmann::json());
    if (!since.is_string()) break;
    if (const auto parsed = kube::api::ParseTimestamp(since.get<std::string>())) return *parsed;
  }
  return std::nullopt;
}

Served ServedBy(const nlohmann::json& pod, kube::Duration ready_for) {
  const nlohmann::json& metadata = pod.at("metadata");
  Served served{
      .labels =
          "namespace=" + metadata.at("namespace").dump() + ",pod=" + metadata.at("name").dump(),
      .requests = std::max(ready_for, kube::Duration()) * kRequestsPerSecond / seconds(1)};
  for (const nlohmann::json& container : pod.at("spec").at("containers")) {
    const std::string words = WordsOf(container, ReadingIn(StatusOf(pod, container)));
    if (const auto percent = NumberAfter(words, "http-errors", 20)) {
      served.error_percent = std::min(*percent, 100);
    }
    if (const auto slow = NumberAfter(words, "http-slow", 10 * kUsualMilliseconds)) {
      served.milliseconds = *slow;
    }
  }
  return served;
}

}  // namespace

std::string RequestMetrics(const std::vector<const nlohmann::json*>& pods, kube::WallTime now) {
  std::ostringstream counters;
  std::ostringstream durations;
  counters << "# TYPE http_requests_total counter\n";
  durations << "# TYPE http_request_duration_seconds histogram\n";
  for (const nlohmann::json* pod : pods) {
    const std::optional<kube::api::Timestamp> since = ReadySince(*pod);
    if (!since) continue;
    const auto [labels, requests, error_percent, milliseconds] = ServedBy(*pod, now - *since);
    const int64_t errors = requests * error_percent / 100;
    counters << "http_requests_total{" << labels << ",code=\"200\"} " << requests - errors << '\n'
             << "http_requests_total{" << labels << ",code=\"500\"} " << errors << '\n';

    const std::string name = "http_request_duration_seconds";
    for (const int bound : kBucketMilliseconds) {
      durations << name << "_bucket{" << labels << ",le=\"" << bound / 1000.0 << "\"} "
                << (milliseconds <= bound ? requests : 0) << '\n';
    }
    durations << name << "_bucket{" << labels << ",le=\"+Inf\"} " << requests << '\n'
              << name << "_sum{" << labels << "} "
              << std::to_string(static_cast<double>(requests * milliseconds) / 1000) << '\n'
              << name << "_count{" << labels << "} " << requests << '\n';
  }
  return counters.str() + durations.str();
}

}  // namespace deployment_controller::lifecycle

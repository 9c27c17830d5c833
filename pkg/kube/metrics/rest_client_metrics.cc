#include "kube/metrics/rest_client_metrics.h"

namespace kube::metrics {
namespace {

std::vector<double> RequestSecondsBuckets() {
  return {0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60};
}

std::vector<double> BodyBytesBuckets() {
  return {64, 256, 512, 1024, 4096, 16384, 65536, 262144, 1048576, 4194304, 16777216};
}

}  // namespace

RestClientMetrics::RestClientMetrics(Registry& registry)
    : requests_(registry.AddCounter("rest_client_requests_total",
                                    "Requests to the apiserver, by status code, method and host.")),
      duration_(registry.AddHistogram("rest_client_request_duration_seconds",
                                      "How long requests took.", RequestSecondsBuckets())),
      throttled_(registry.AddHistogram("rest_client_rate_limiter_duration_seconds",
                                       "How long requests waited for our own rate limit.",
                                       RequestSecondsBuckets())),
      request_size_(registry.AddHistogram("rest_client_request_size_bytes",
                                          "Sizes of the bodies sent.", BodyBytesBuckets())),
      response_size_(registry.AddHistogram("rest_client_response_size_bytes",
                                           "Sizes of the bodies received.", BodyBytesBuckets())) {}

void RestClientMetrics::Record(const client::RequestRecord& request) {
  const Series& series = SeriesFor(request);
  series.requests.Add();
  if (request.watch) return;

  series.duration.Observe(Seconds(request.duration));
  series.throttled.Observe(Seconds(request.throttled));
  series.request_size.Observe(static_cast<double>(request.request_bytes));
  series.response_size.Observe(static_cast<double>(request.response_bytes));
}

const RestClientMetrics::Series& RestClientMetrics::SeriesFor(
    const client::RequestRecord& request) {
  const std::tuple key(request.http_status, std::string(request.method), std::string(request.host));
  const MutexLock lock(mutex_);
  if (const auto known = series_.find(key); known != series_.end()) return known->second;

  const auto& [status, method, host] = key;
  const std::string code = status == 0 ? "<error>" : std::to_string(status);
  const Labels labels{{"host", host}, {"verb", method}};
  const Series series{
      .requests = requests_.With({{"code", code}, {"host", host}, {"method", method}}),
      .duration = duration_.With(labels),
      .throttled = throttled_.With(labels),
      .request_size = request_size_.With(labels),
      .response_size = response_size_.With(labels)};
  return series_.emplace(key, series).first->second;
}

}  // namespace kube::metrics

#pragma once

#include <map>
#include <string>
#include <tuple>

#include "kube/client/client.h"
#include "kube/metrics/registry.h"
#include "kube/util/mutex.h"

namespace kube::metrics {

// Upstream's rest_client_* families. Call Record from client::ClientOptions::observer.
//
// Thread-safe.
class RestClientMetrics {
 public:
  explicit RestClientMetrics(Registry& registry);

  void Record(const client::RequestRecord& request);

 private:
  struct Series {
    Counter requests;
    Histogram duration;
    Histogram throttled;
    Histogram request_size;
    Histogram response_size;
  };

  const Series& SeriesFor(const client::RequestRecord& request);

  const Family<Counter> requests_;
  const Family<Histogram> duration_;
  const Family<Histogram> throttled_;
  const Family<Histogram> request_size_;
  const Family<Histogram> response_size_;

  Mutex mutex_;
  // The key is the status, method and host. This saves each request the look-up of its labels.
  std::map<std::tuple<int, std::string, std::string>, Series> series_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::metrics

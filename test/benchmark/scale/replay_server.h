#pragma once

#include <condition_variable>
#include <cstdint>
#include <string>
#include <vector>

#include "kube/util/mutex.h"
#include "test/benchmark/scale/made_up_cluster.h"
#include "test/support/cluster/http_server.h"

namespace deployment_controller::bench {

// Lists and watches a MadeUpCluster as an apiserver would, in protobuf over plain HTTP on loopback.
// Thread-safe.
class ReplayServer {
 public:
  explicit ReplayServer(MadeUpCluster cluster);
  ~ReplayServer();

  std::string url() const;

  // Starts the next epoch, and ends every watch with "410 Gone".
  void Expire();

  // Whether each kind is watched from the present epoch, which shows that its list was taken in.
  bool AllWatched() const;

  // Sends an event for each of `count` Deployments, taking them in turn from call to call.
  void TouchDeployments(int count);

  // Whatever was asked besides a list or a watch, such as a write, and any request for ConfigMaps
  // that no Deployment gave a reason for. Each is refused.
  std::vector<std::string> OtherRequests() const;

 private:
  void Handle(const kube::test::HttpRequest& request, kube::test::Stream& reply);
  void List(Kind kind, const std::string& target, kube::test::Stream& reply) const;
  void Watch(Kind kind, int64_t from, kube::test::Stream& reply);

  const MadeUpCluster cluster_;

  mutable kube::Mutex mutex_;
  std::condition_variable_any changed_;
  int epoch_ KUBE_GUARDED_BY(mutex_) = 0;
  int watches_ KUBE_GUARDED_BY(mutex_) = 0;  // In this epoch.
  int touches_asked_ KUBE_GUARDED_BY(mutex_) = 0;
  int touches_sent_ KUBE_GUARDED_BY(mutex_) = 0;
  std::vector<std::string> other_requests_ KUBE_GUARDED_BY(mutex_);

  kube::test::HttpServer server_;
};

}  // namespace deployment_controller::bench

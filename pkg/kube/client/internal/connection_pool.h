#pragma once

#include <memory>
#include <vector>

#include "kube/client/internal/socket_health.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"

namespace kube::client::internal {

// Keeps idle connections. The most recently used one is handed out first, so a quiet client keeps
// one connection open and lets the others expire.
//
// Thread-safe.
template <typename Connection>
class ConnectionPool {
 public:
  explicit ConnectionPool(Duration max_idle) : max_idle_(max_idle) {}

  // Returns a connection that the server has not closed, or null.
  std::unique_ptr<Connection> Take() {
    std::unique_ptr<Connection> connection = TakeNewest();
    while (connection && !IsReusable(connection->socket)) connection = TakeNewest();
    return connection;
  }

  void Put(std::unique_ptr<Connection> connection) {
    const MutexLock lock(mutex_);
    idle_.push_back({std::move(connection), SystemClock().Steady()});
  }

  // Call this when a request got no answer at all. A load balancer that has lost its backend goes
  // on acknowledging packets, so each idle connection would look healthy and cost a whole time-out.
  void Clear() {
    const MutexLock lock(mutex_);
    idle_.clear();
  }

 private:
  struct Idle {
    std::unique_ptr<Connection> connection;
    SteadyTime since;
  };

  std::unique_ptr<Connection> TakeNewest() {
    const SteadyTime oldest = SystemClock().Steady() - max_idle_;
    const MutexLock lock(mutex_);
    while (!idle_.empty() && idle_.front().since < oldest) idle_.erase(idle_.begin());
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Connection> connection = std::move(idle_.back().connection);
    idle_.pop_back();
    return connection;
  }

  const Duration max_idle_;
  Mutex mutex_;
  std::vector<Idle> idle_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::client::internal

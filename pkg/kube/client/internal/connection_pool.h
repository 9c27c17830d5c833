#pragma once

#include <memory>
#include <vector>

#include "kube/client/internal/socket_health.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"

namespace kube::client::internal {

// Idle connections, last in first out, so that a quiet client keeps one warm and sheds the rest.
//
// Thread-safe.
template <typename Connection>
class ConnectionPool {
 public:
  explicit ConnectionPool(Duration max_idle) : max_idle_(max_idle) {}

  // One that the server has not closed, or null.
  std::unique_ptr<Connection> Take() {
    std::unique_ptr<Connection> connection = TakeNewest();
    while (connection && !IsQuiet(connection->socket)) connection = TakeNewest();
    return connection;
  }

  void Put(std::unique_ptr<Connection> connection) {
    const MutexLock lock(mutex_);
    idle_.push_back({std::move(connection), SystemClock().Steady()});
  }

  // For when a request got no answer at all. A balancer that has lost its backend goes on
  // acknowledging on every connection, so each would look sound and cost a whole time-out.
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

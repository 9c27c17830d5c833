#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "kube/client/internal/limits.h"
#include "kube/util/clock.h"

namespace kube::client::internal {

// Idle connections, last in first out, so that a quiet client keeps one warm and sheds the rest.
//
// Thread-safe.
template <typename Connection>
class ConnectionPool {
 public:
  // Null if there is none.
  std::unique_ptr<Connection> Take() {
    const SteadyTime oldest = SystemClock().Steady() - kMaxConnectionIdle;
    const std::lock_guard lock(mutex_);
    while (!idle_.empty() && idle_.front().since < oldest) idle_.erase(idle_.begin());
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Connection> connection = std::move(idle_.back().connection);
    idle_.pop_back();
    return connection;
  }

  void Put(std::unique_ptr<Connection> connection) {
    const std::lock_guard lock(mutex_);
    idle_.push_back({std::move(connection), SystemClock().Steady()});
  }

 private:
  struct Idle {
    std::unique_ptr<Connection> connection;
    SteadyTime since;
  };

  std::mutex mutex_;
  std::vector<Idle> idle_;  // Guarded by mutex_.
};

}  // namespace kube::client::internal

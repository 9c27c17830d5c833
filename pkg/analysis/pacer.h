#pragma once

#include <chrono>

#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "kube/util/token_bucket.h"

namespace deployment_controller::analysis {

// Spaces queries out evenly, with no bursts.
//
// Thread-safe.
class Pacer {
 public:
  // Takes the next turn, and returns how long the caller has to wait for it.
  kube::Duration TakeTurn(int per_second, kube::SteadyTime now) {
    const kube::MutexLock lock(mutex_);
    return bucket_.Take({.interval = kube::Duration(std::chrono::seconds(1)) / per_second}, now);
  }

 private:
  kube::Mutex mutex_;
  kube::TokenBucket bucket_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace deployment_controller::analysis

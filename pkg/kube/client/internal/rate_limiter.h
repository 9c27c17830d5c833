#pragma once

#include <stop_token>

#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "kube/util/token_bucket.h"

namespace kube::client::internal {

// A token bucket that hands out turns in order of arrival.
//
// Thread-safe.
class RateLimiter {
 public:
  // A `qps` of 0 or less is no limit. A `burst` counts as at least 1.
  RateLimiter(double qps, int burst);

  // Takes the next turn, and says how long after `now` it comes.
  Duration Reserve(SteadyTime now);

  // How long after `now` this many turns, or a whole burst, could be taken without waiting.
  Duration TimeUntilFree(int turns, SteadyTime now);

  // Gives back the turn that comes at `when`, if it is the last turn that was reserved. An earlier
  // turn stays unused, because a new caller must not overtake those that are waiting behind it.
  void Cancel(SteadyTime when);

  // Waits for a turn. Returns false, at once, if `stop` fires first.
  bool Wait(const std::stop_token& stop);

 private:
  TokenBucket::Rate rate_;  // Its interval is zero if there is no limit.

  Mutex mutex_;
  TokenBucket bucket_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::client::internal

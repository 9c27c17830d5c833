#pragma once

#include <algorithm>
#include <cstdint>

#include "kube/util/clock.h"

namespace kube {

// A token bucket that starts full. It stores only when it will be full again, so each call names
// the rate. This header is not installed.
//
// Not thread-safe.
class TokenBucket {
 public:
  struct Rate {
    Duration interval{};  // The time between two tokens.
    int64_t burst = 1;    // How many tokens a full bucket has.
  };

  // When the bucket has this many tokens, which must be at most the burst. That may be in the past.
  SteadyTime HasAt(const Rate& rate, int64_t tokens) const {
    return full_at_ - (rate.burst - tokens) * rate.interval;
  }

  // Takes a token, even one that has yet to come. Returns how long after `now` it may be used.
  Duration Take(const Rate& rate, SteadyTime now) {
    full_at_ = std::max(full_at_, now) + rate.interval;
    return std::max(HasAt(rate, 0) - now, Duration::zero());
  }

  void GiveBack(const Rate& rate) { full_at_ -= rate.interval; }

 private:
  SteadyTime full_at_;
};

}  // namespace kube

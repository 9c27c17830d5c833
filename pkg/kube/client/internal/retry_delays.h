#pragma once

#include <optional>

#include "kube/util/clock.h"
#include "kube/util/result.h"
#include "kube/util/wait.h"

namespace kube::client::internal {

// Decides when one read that the server answered with 429 is sent again.
//
// Not thread-safe.
class RetryDelays {
 public:
  // The delays add up to at most `budget`.
  explicit RetryDelays(Duration budget) : budget_left_(budget) {}

  // Returns how long to wait before the next try, or nothing if the caller should get `error`. The
  // delay is the server's Retry-After, but at least a back-off that doubles from 0.1 s to 2 s.
  std::optional<Duration> After(const Error& error);

 private:
  Duration budget_left_;
  wait::Backoff backoff_{
      {.initial = std::chrono::milliseconds(100), .cap = std::chrono::seconds(2)}};
};

}  // namespace kube::client::internal

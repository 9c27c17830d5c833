#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "kube/util/clock.h"
#include "kube/workqueue/work_queue.h"

namespace kube::workqueue::internal {

// Says how long keys should stay in the queue for the sake of the rate limit. The limit itself
// knows nothing of this, so the rate and the burst hold as before. No token is lost either, since
// keys wait only while the bucket has room for more.
//
// Not thread-safe.
class Pace {
 public:
  // A namespace is crowded while more keys than this wait in one of its lanes.
  static constexpr size_t kFewKeys = 3;

  Pace() = default;  // It holds nothing back.
  explicit Pace(RateLimit limit) : limit_(std::move(limit)) {}

  // How long any key should wait, while `running` keys are with the workers.
  Duration WaitOfAll(size_t running) const;

  // How long it takes until one more key could run and leave the reserve untouched.
  Duration TimeUntilReserve(size_t running) const;

  // How long the crowded namespaces should wait, given the TimeUntilReserve. Requests of others do
  // not prolong a wait that has begun, so they cannot starve those namespaces.
  Duration WaitOfCrowded(Duration until_reserve, SteadyTime now);
  // The next WaitOfCrowded begins a new wait.
  void EndWaitOfCrowded() { crowded_wait_ends_.reset(); }

 private:
  RateLimit limit_;
  std::optional<SteadyTime> crowded_wait_ends_;
};

}  // namespace kube::workqueue::internal

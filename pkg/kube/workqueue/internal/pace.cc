#include "kube/workqueue/internal/pace.h"

#include <algorithm>

namespace kube::workqueue::internal {
namespace {

// One key may use up the limit by itself, and that must not keep all others from running.
constexpr size_t kAlwaysRunning = 2;
constexpr int kReservedRequests = 5;
constexpr int kUsualRequestsOfKey = 3;

}  // namespace

Duration Pace::WaitOfAll(size_t running) const {
  if (!limit_.time_until_free || running < kAlwaysRunning) return {};
  return limit_.time_until_free(static_cast<int>(running) + 1);
}

Duration Pace::TimeUntilReserve(size_t running) const {
  // The keys that are running may have yet to make their requests.
  const int wanted = kReservedRequests + kUsualRequestsOfKey * (static_cast<int>(running) + 1);
  // A bucket that is kept nearly full would overflow now and then, and those tokens would be lost.
  const int requests = std::min(wanted, limit_.burst / 2);
  return limit_.time_until_free && requests > 0 ? limit_.time_until_free(requests) : Duration();
}

Duration Pace::WaitOfCrowded(Duration until_reserve, SteadyTime now) {
  crowded_wait_ends_ =
      std::min(crowded_wait_ends_.value_or(SteadyTime::max()), now + until_reserve);
  return std::max(*crowded_wait_ends_ - now, Duration::zero());
}

}  // namespace kube::workqueue::internal

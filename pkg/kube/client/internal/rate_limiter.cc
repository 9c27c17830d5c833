#include "kube/client/internal/rate_limiter.h"

#include <algorithm>

#include "kube/util/wait.h"

namespace kube::client::internal {

RateLimiter::RateLimiter(double qps, int burst) {
  if (!(qps > 0)) return;
  // The caps keep absurd settings from overflowing the clock.
  const std::chrono::duration<double> interval(std::min(1 / qps, 86'400.0));
  rate_.interval = std::chrono::ceil<Duration>(interval);
  const int64_t most = Duration(std::chrono::years(10)) / std::max(rate_.interval, Duration(1));
  rate_.burst = std::clamp<int64_t>(burst, 1, most);
}

Duration RateLimiter::Reserve(SteadyTime now) {
  if (rate_.interval == Duration::zero()) return {};
  const MutexLock lock(mutex_);
  return bucket_.Take(rate_, now);
}

Duration RateLimiter::TimeUntilFree(int turns, SteadyTime now) {
  if (rate_.interval == Duration::zero()) return {};
  const MutexLock lock(mutex_);
  const SteadyTime free_at = bucket_.HasAt(rate_, std::min<int64_t>(turns, rate_.burst));
  return std::max(free_at - now, Duration::zero());
}

void RateLimiter::Cancel(SteadyTime when) {
  const MutexLock lock(mutex_);
  if (bucket_.HasAt(rate_, 0) == when) bucket_.GiveBack(rate_);
}

bool RateLimiter::Wait(const std::stop_token& stop) {
  if (stop.stop_requested()) return false;
  const SteadyTime now = SystemClock().Steady();
  const Duration delay = Reserve(now);
  if (delay == Duration::zero() || wait::Sleep(delay, stop)) return true;
  Cancel(now + delay);
  return false;
}

}  // namespace kube::client::internal

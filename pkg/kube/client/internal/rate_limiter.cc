#include "kube/client/internal/rate_limiter.h"

#include <algorithm>

#include "kube/util/wait.h"

namespace kube::client::internal {

RateLimiter::RateLimiter(double qps, int burst) {
  if (!(qps > 0)) return;
  // The caps keep absurd settings from overflowing the clock.
  const std::chrono::duration<double> interval(std::min(1 / qps, 86'400.0));
  interval_ = std::chrono::ceil<Duration>(interval);
  const int64_t most = Duration(std::chrono::years(10)) / std::max(interval_, Duration(1));
  depth_ = interval_ * std::clamp<int64_t>(burst, 1, most);
}

Duration RateLimiter::Reserve(SteadyTime now) {
  if (interval_ == Duration::zero()) return {};
  const MutexLock lock(mutex_);
  full_at_ = std::max(full_at_, now) + interval_;
  return std::max(full_at_ - depth_ - now, Duration::zero());
}

Duration RateLimiter::TimeUntilFree(int turns, SteadyTime now) {
  if (interval_ == Duration::zero()) return {};
  const Duration needed = interval_ * std::min<int64_t>(turns, depth_ / interval_);
  const MutexLock lock(mutex_);
  return std::max(std::max(full_at_, now) + needed - depth_ - now, Duration::zero());
}

void RateLimiter::Cancel(SteadyTime when) {
  const MutexLock lock(mutex_);
  if (full_at_ - depth_ == when) full_at_ -= interval_;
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

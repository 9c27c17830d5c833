#include "kube/util/wait.h"

#include <algorithm>
#include <condition_variable>

#include "kube/util/mutex.h"

namespace kube::wait {

Error TimeoutError() { return {ErrorCode::kTimeout, "timed out waiting for the condition"}; }

bool Sleep(Duration duration, const std::stop_token& stop) {
  Mutex mutex;
  MutexLock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

void Until(const std::function<void()>& work, Duration period, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    work();
    Sleep(period, stop);
  }
}

Result<void> Poll(Duration interval, Duration timeout, const std::function<Result<bool>()>& done,
                  const std::stop_token& stop) {
  const SteadyTime began = SystemClock().Steady();
  while (true) {
    const Result<bool> answer = done();
    if (!answer) return answer.error();
    if (*answer) return {};

    const Duration left = timeout - (SystemClock().Steady() - began);
    if (left <= Duration::zero()) return TimeoutError();
    if (!Sleep(std::min(interval, left), stop)) return Error{ErrorCode::kCancelled, "stopped"};
  }
}

Backoff::Backoff(const Options& options)
    : options_(options), next_(options.initial), random_state_(options.seed) {}

Duration Backoff::Next() {
  const Duration delay = std::min(next_, options_.cap);
  next_ = delay > options_.cap / 2 ? options_.cap : delay * 2;

  // A linear congruential step: jitter needs no better, and <random> is a heavy header.
  random_state_ = random_state_ * 6364136223846793005U + 1442695040888963407U;
  const double draw = static_cast<double>(random_state_ >> 11U) * 0x1p-53;
  return delay - std::chrono::duration_cast<Duration>(delay * (draw * options_.jitter));
}

}  // namespace kube::wait

#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace kube::wait {

// A token that never fires, for work that ends with the process.
inline std::stop_token NeverStop() { return {}; }

// What Poll returns when its time is up.
Error TimeoutError();

// Returns false, at once, if `stop` fires first.
bool Sleep(Duration duration, const std::stop_token& stop);

// Calls `work`, sleeps for `period`, and repeats until `stop` fires.
void Until(const std::function<void()>& work, Duration period, const std::stop_token& stop);

// Calls `done` now and then every `interval`, until it returns true. Fails with the error that
// `done` returns, or with kTimeout or kCancelled.
Result<void> Poll(Duration interval, Duration timeout, const std::function<Result<bool>()>& done,
                  const std::stop_token& stop = NeverStop());

// Gives delays that double from `initial` up to `cap`. Not thread-safe.
class Backoff {
 public:
  struct Options {
    Duration initial;
    Duration cap;
    double jitter = 0;  // Each delay is shortened by up to this share, so `cap` is never passed.
    uint64_t seed = 0;
  };

  explicit Backoff(const Options& options);

  Duration Next();
  void Reset() { next_ = options_.initial; }

 private:
  Options options_;
  Duration next_;
  uint64_t random_state_;
};

}  // namespace kube::wait

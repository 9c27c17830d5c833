#pragma once

#include <atomic>
#include <chrono>

namespace kube {

using Duration = std::chrono::nanoseconds;
using SteadyTime = std::chrono::steady_clock::time_point;  // For delays and leases.
using WallTime = std::chrono::system_clock::time_point;    // For API timestamps.

// Implementations are thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual SteadyTime Steady() const = 0;
  virtual WallTime Wall() const = 0;
};

// Returns the machine's real clocks. The object lives as long as the process.
const Clock& SystemClock();

// A clock for tests and simulations, which stands still until Advance is called.
class ManualClock final : public Clock {
 public:
  SteadyTime Steady() const override { return SteadyTime(kStart + elapsed_.load()); }
  WallTime Wall() const override { return WallTime(kStart + elapsed_.load()); }

  // One thread at a time may advance it.
  void Advance(Duration step) { elapsed_ = elapsed_.load() + step; }

 private:
  static constexpr std::chrono::seconds kStart{1'700'000'000};
  std::atomic<Duration> elapsed_{Duration::zero()};
};

}  // namespace kube

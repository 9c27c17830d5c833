#include "kube/client/internal/rate_limiter.h"

#include <gtest/gtest.h>

#include <thread>

namespace kube::client::internal {
namespace {

using namespace std::chrono_literals;

constexpr SteadyTime kNoon(12h);

TEST(RateLimiter, AllowsABurstAndThenQueuesInOrder) {
  RateLimiter limiter(4, 2);
  for (const Duration want : {0ms, 0ms, 250ms, 500ms}) EXPECT_EQ(limiter.Reserve(kNoon), want);
  EXPECT_EQ(limiter.Reserve(kNoon + 400ms), 350ms);
  // However long it rests, it saves no more than a burst.
  for (const Duration want : {0ms, 0ms, 250ms}) EXPECT_EQ(limiter.Reserve(kNoon + 1h), want);
}

TEST(RateLimiter, ACancelledTurnLetsNobodyJumpTheQueue) {
  RateLimiter limiter(1, 1);
  for (const Duration want : {0s, 1s, 2s}) EXPECT_EQ(limiter.Reserve(kNoon), want);
  limiter.Cancel(kNoon + 1s);
  EXPECT_EQ(limiter.Reserve(kNoon), 3s);
  limiter.Cancel(kNoon + 3s);
  EXPECT_EQ(limiter.Reserve(kNoon), 3s);
}

TEST(RateLimiter, SaysWhenSeveralTurnsAreFree) {
  RateLimiter limiter(1, 3);
  EXPECT_EQ(limiter.TimeUntilFree(99, kNoon), 0s);
  for (int i = 0; i < 2; ++i) limiter.Reserve(kNoon);
  EXPECT_EQ(limiter.TimeUntilFree(1, kNoon), 0s);
  EXPECT_EQ(limiter.TimeUntilFree(2, kNoon), 1s);
  EXPECT_EQ(limiter.TimeUntilFree(99, kNoon), 2s);
}

TEST(RateLimiter, TakesAnySettings) {
  for (const double qps : {0.0, -1.0, 1e300, 1e-300}) {
    RateLimiter limiter(qps, std::numeric_limits<int>::max());
    for (int i = 0; i < 100; ++i) EXPECT_EQ(limiter.Reserve(kNoon), 0s) << qps;
  }
  EXPECT_EQ(RateLimiter(1, 0).Reserve(kNoon), 0s);
}

TEST(RateLimiter, AStopEndsTheWait) {
  RateLimiter limiter(1e-4, 1);
  EXPECT_TRUE(limiter.Wait({}));
  const std::jthread waiter([&](const std::stop_token& stop) { EXPECT_FALSE(limiter.Wait(stop)); });
}

}  // namespace
}  // namespace kube::client::internal

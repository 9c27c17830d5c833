#include "kube/util/wait.h"

#include <gtest/gtest.h>

#include <set>
#include <thread>

namespace kube::wait {
namespace {

using namespace std::chrono_literals;

TEST(Sleep, EndsWhenItsTimeIsUpOrOnAStop) {
  EXPECT_TRUE(Sleep(0s, NeverStop()));
  const std::jthread sleeper([](const std::stop_token& stop) { EXPECT_FALSE(Sleep(24h, stop)); });
}

TEST(Until, RepeatsUntilStopped) {
  std::stop_source stop;
  int calls = 0;
  const auto work = [&] {
    if (++calls == 3) stop.request_stop();
  };
  Until(work, 0s, stop.get_token());
  Until(work, 0s, stop.get_token());
  EXPECT_EQ(calls, 3);
}

TEST(Poll, AsksUntilDone) {
  int calls = 0;
  EXPECT_TRUE(Poll(0s, 24h, [&] { return ++calls == 3; }));
  EXPECT_EQ(calls, 3);
}

TEST(Poll, SaysWhyItGaveUp) {
  const auto never = [] { return false; };
  EXPECT_EQ(Poll(24h, 0s, never).error().message, TimeoutError().message);
  EXPECT_EQ(Poll(24h, 24h, [] { return Error{ErrorCode::kForbidden}; }).error().code,
            ErrorCode::kForbidden);
  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(Poll(24h, 24h, never, stop.get_token()).error().code, ErrorCode::kCancelled);
}

TEST(Backoff, DoublesUpToItsCapAndResets) {
  Backoff backoff({.initial = 1s, .cap = 5s});
  for (const Duration want : {1s, 2s, 4s, 5s, 5s}) EXPECT_EQ(backoff.Next(), want);
  backoff.Reset();
  EXPECT_EQ(backoff.Next(), 1s);
}

TEST(Backoff, JitterOnlyShortensAndFollowsTheSeed) {
  const Backoff::Options options{.initial = 1s, .cap = 1s, .jitter = 0.5, .seed = 7};
  Backoff backoff(options);
  Backoff twin(options);
  std::set<Duration> delays;
  for (int i = 0; i < 100; ++i) EXPECT_EQ(*delays.insert(backoff.Next()).first, twin.Next());
  EXPECT_GT(delays.size(), 90U);
  EXPECT_GE(*delays.begin(), 500ms);
  EXPECT_LE(*delays.rbegin(), 1s);
}

}  // namespace
}  // namespace kube::wait

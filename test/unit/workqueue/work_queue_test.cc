#include "kube/workqueue/work_queue.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <latch>
#include <map>
#include <random>
#include <set>
#include <thread>
#include <utility>
#include <vector>

namespace kube::workqueue {
namespace {

using namespace std::chrono_literals;
using Keys = std::vector<std::string>;

class WorkQueueTest : public testing::Test {
 protected:
  void AddAll(const Keys& keys, Lane lane = Lane::kUrgent) {
    for (const std::string& key : keys) queue_.Add(key, lane);
  }

  Keys Work(size_t most = 1000) {
    Keys keys;
    while (keys.size() < most) {
      const std::optional<std::string> key = queue_.TryGet();
      if (!key) break;
      queue_.Done(*key);
      keys.push_back(*key);
    }
    return keys;
  }

  ManualClock clock_;
  WorkQueue queue_{{}, clock_};
};

TEST_F(WorkQueueTest, AKeyWaitsOnceAndKeepsItsPlace) {
  AddAll({"a/1", "a/2", "a/1"});
  EXPECT_EQ(Work(), (Keys{"a/1", "a/2"}));
}

TEST_F(WorkQueueTest, DoneAndGetFinishesOneKeyAndTakesTheNext) {
  AddAll({"a/1", "a/2"});
  ASSERT_EQ(queue_.TryGet(), "a/1");
  queue_.Add("a/1");
  EXPECT_EQ(queue_.DoneAndGet("a/1"), "a/2");
  EXPECT_EQ(queue_.DoneAndGet("a/2"), "a/1");
  queue_.ShutDown();
  EXPECT_EQ(queue_.DoneAndGet("a/1"), std::nullopt);
  EXPECT_EQ(queue_.GetStats().running, 0);
}

TEST_F(WorkQueueTest, AKeyAddedWhileItRunsComesBackAfterDone) {
  queue_.Add("a/1");
  ASSERT_EQ(queue_.TryGet(), "a/1");
  AddAll({"a/1", "a/1"});
  EXPECT_EQ(Work(), Keys{});
  queue_.Done("a/1");
  queue_.Done("a/1");
  EXPECT_EQ(Work(), Keys{"a/1"});
}

TEST_F(WorkQueueTest, KeysArePromotedButNeverDemoted) {
  AddAll({"a/1", "a/2"}, Lane::kBackground);
  AddAll({"a/3", "a/2"});
  queue_.Add("a/3", Lane::kBackground);
  EXPECT_EQ(Work(), (Keys{"a/3", "a/2", "a/1"}));
}

TEST_F(WorkQueueTest, TheBackgroundGetsOneTurnInSixteen) {
  queue_.Add("a/background", Lane::kBackground);
  for (int i = 0; i < 100; ++i) queue_.Add("a/" + std::to_string(i));
  EXPECT_EQ(Work(16).back(), "a/background");
}

TEST_F(WorkQueueTest, CriticalKeysGoBeforeAllOthers) {
  queue_.Add("a/background", Lane::kBackground);
  for (int i = 0; i < 20; ++i) queue_.Add("a/" + std::to_string(i));
  Work(15);
  AddAll({"a/new", "a/19"}, Lane::kCritical);
  queue_.Add("a/new", Lane::kUrgent);
  EXPECT_EQ(Work(4), (Keys{"a/new", "a/19", "a/background", "a/15"}));
}

TEST_F(WorkQueueTest, ACriticalTimerLeavesAnEarlierOneInItsLane) {
  queue_.AddAfter("a/timed", 10s, Lane::kCritical);
  queue_.AddAfter("a/timed", 1s, Lane::kBackground);
  clock_.Advance(1s);
  queue_.Add("b/urgent");
  EXPECT_EQ(Work(), (Keys{"b/urgent", "a/timed"}));
  clock_.Advance(9s);
  queue_.Add("b/urgent");
  EXPECT_EQ(Work(), (Keys{"a/timed", "b/urgent"}));
}

TEST_F(WorkQueueTest, TimersAndRunningKeysKeepTheCriticalLane) {
  queue_.Add("a/running");
  ASSERT_EQ(queue_.TryGet(), "a/running");
  queue_.Add("a/urgent");
  for (const Lane lane : {Lane::kBackground, Lane::kCritical, Lane::kUrgent}) {
    queue_.Add("a/running", lane);
    queue_.AddAfter("a/timed", 1s, lane);
  }
  queue_.Done("a/running");
  clock_.Advance(1s);
  EXPECT_EQ(Work(), (Keys{"a/running", "a/timed", "a/urgent"}));
}

TEST_F(WorkQueueTest, ANamespaceAtItsLimitWaitsAndDelaysNoOther) {
  for (const Lane lane : {Lane::kCritical, Lane::kUrgent, Lane::kBackground}) {
    WorkQueue queue({.max_running_per_namespace = 2}, clock_);
    for (const char* key : {"a/1", "a/2", "a/3", "a/4"}) queue.Add(key, lane);
    EXPECT_EQ(queue.TryGet(), "a/1");
    EXPECT_EQ(queue.TryGet(), "a/2");
    EXPECT_EQ(queue.TryGet(), std::nullopt);
    queue.Add("b/1", Lane::kBackground);
    EXPECT_EQ(queue.TryGet(), "b/1");
    queue.Done("a/2");
    EXPECT_EQ(queue.TryGet(), "a/3");
    EXPECT_EQ(queue.TryGet(), std::nullopt);
  }
}

TEST_F(WorkQueueTest, TheBackgroundOfANamespaceAtItsLimitDoesNotStarve) {
  WorkQueue queue({.max_running_per_namespace = 1}, clock_);
  queue.Add("a/background", Lane::kBackground);
  Keys taken;
  for (int round = 0; round < 16; ++round) {
    queue.Add("a/urgent");
    taken.push_back(queue.TryGet().value_or(""));
    queue.Add("b/1");
    ASSERT_EQ(queue.TryGet(), "b/1");
    queue.Done("b/1");
    queue.Done(taken.back());
  }
  EXPECT_EQ(taken.back(), "a/background");
}

TEST_F(WorkQueueTest, NamespacesTakeTurnsAndAnIdleOneGoesFirst) {
  AddAll({"a/1", "a/2", "a/3", "b/1", "b/2"});
  EXPECT_EQ(Work(3), (Keys{"a/1", "b/1", "a/2"}));
  queue_.Add("c/1");
  EXPECT_EQ(Work(), (Keys{"c/1", "b/2", "a/3"}));
}

TEST_F(WorkQueueTest, ANamespaceThatKeepsComingBackStarvesNoOther) {
  AddAll({"a/1", "a/2", "a/3"});
  Keys order;
  for (int i = 0; i < 6; ++i) {
    queue_.Add("hot/1");
    order.push_back(Work(1).at(0));
  }
  EXPECT_EQ(order, (Keys{"a/1", "hot/1", "a/2", "hot/1", "a/3", "hot/1"}));
}

TEST_F(WorkQueueTest, AKeyHasOneTimerAndTheEarliestWins) {
  for (const Duration delay : {5s, 2s, 9s}) queue_.AddAfter("a/1", delay);
  EXPECT_TRUE(queue_.NextDue() == clock_.Steady() + 2s);
  clock_.Advance(2s - 1ns);
  EXPECT_EQ(Work(), Keys{});
  clock_.Advance(1ns);
  EXPECT_EQ(Work(), Keys{"a/1"});
  EXPECT_FALSE(queue_.NextDue());
}

TEST_F(WorkQueueTest, AddLeavesATimerRunningAndAnyDelayIsSafe) {
  queue_.AddAfter("a/1", 1s);
  queue_.AddAfter("a/never", Duration::max());
  queue_.AddAfter("a/now", Duration::min());
  queue_.Add("a/1");
  EXPECT_EQ(Work(), (Keys{"a/1", "a/now"}));
  clock_.Advance(1s);
  EXPECT_EQ(Work(), Keys{"a/1"});
}

TEST_F(WorkQueueTest, AnEarlierRunCancelsOnlyTheTimerOfAddWithin) {
  queue_.AddAfter("a/1", 5s);
  queue_.AddWithin("a/1", 1s);
  queue_.AddWithin("a/2", 1s);
  queue_.Add("a/1");
  EXPECT_EQ(Work(), Keys{"a/1"});
  clock_.Advance(1s);
  EXPECT_EQ(Work(), Keys{"a/2"});
  clock_.Advance(4s);
  EXPECT_EQ(Work(), Keys{"a/1"});
  EXPECT_FALSE(queue_.NextDue());
}

TEST_F(WorkQueueTest, ARunThatHasBegunAlreadyLeavesTheTimerOfAddWithin) {
  queue_.Add("a/1");
  ASSERT_EQ(queue_.TryGet(), "a/1");
  queue_.AddWithin("a/1", 1s);
  queue_.Done("a/1");
  clock_.Advance(1s);
  EXPECT_EQ(Work(), Keys{"a/1"});
}

TEST_F(WorkQueueTest, FailuresBackOffPerKeyAndAreNeverDropped) {
  EXPECT_EQ(queue_.AddRateLimited("a/1"), 5ms);
  EXPECT_EQ(queue_.AddRateLimited("a/1"), 10ms);
  EXPECT_EQ(queue_.AddRateLimited("a/1", Lane::kUrgent, 3s), 3s);
  for (int i = 0; i < 97; ++i) {
    clock_.Advance(queue_.AddRateLimited("a/1"));
    ASSERT_EQ(Work(), Keys{"a/1"});
  }
  EXPECT_EQ(queue_.NumRequeues("a/1"), 100);
  EXPECT_EQ(queue_.AddRateLimited("a/1"), 30s);
  EXPECT_EQ(queue_.AddRateLimited("a/2"), 5ms);
  queue_.Forget("a/1");
  EXPECT_EQ(queue_.AddRateLimited("a/1"), 5ms);
}

TEST_F(WorkQueueTest, ReportsItsFigures) {
  std::vector<Duration> observed;
  const auto observe = [&](Duration duration) { observed.push_back(duration); };
  WorkQueue queue({.observe_queue_duration = observe, .observe_work_duration = observe}, clock_);
  for (const char* key : {"a/1", "a/2", "a/3", "a/3"}) queue.Add(key);
  queue.AddAfter("a/4", 1h);
  for (int i = 0; i < 2; ++i) {
    clock_.Advance(1s);
    queue.TryGet();
  }
  clock_.Advance(3s);

  const Stats stats = queue.GetStats();
  EXPECT_EQ(stats.adds, 3);
  EXPECT_EQ(stats.retries, 1);
  EXPECT_EQ(stats.depth, 1);
  EXPECT_EQ(stats.unfinished_work, 7s);
  EXPECT_EQ(stats.longest_running, 4s);
  EXPECT_EQ(stats.longest_running_key, "a/1");
  queue.Done("a/2");
  EXPECT_EQ(observed, (std::vector<Duration>{1s, 2s, 3s}));
}

TEST_F(WorkQueueTest, HandsOutNothingAfterShutDown) {
  queue_.Add("a/1");
  queue_.ShutDown();
  EXPECT_EQ(queue_.Get(), std::nullopt);
}

TEST(WorkQueueProperty, HandsOutExactlyTheKeysThatAreOwedAndNotRunning) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    ManualClock clock;
    const size_t limit = seed % 3;
    WorkQueue queue({.max_running_per_namespace = limit}, clock);
    std::set<std::string> owed;
    std::set<std::string> running;
    const auto namespace_is_full = [&](const std::string& key) {
      const auto beside_it = [&](const std::string& other) { return other[0] == key[0]; };
      return limit > 0 && std::cmp_greater_equal(std::ranges::count_if(running, beside_it), limit);
    };
    std::map<std::pair<std::string, bool>, SteadyTime> timers;  // The critical lane has its own.

    for (int step = 0; step < 500; ++step) {
      const std::string key = std::to_string(dice() % 3) + '/' + std::to_string(dice() % 3);
      const Lane lane = static_cast<Lane>(dice() % 3);
      const Duration delay = 1s * (dice() % 20);
      clock.Advance(1s);
      if (const auto move = dice() % 6; move == 0) {
        queue.Add(key, lane);
        owed.insert(key);
      } else if (move == 1) {
        queue.AddAfter(key, delay, lane);
        SteadyTime& due =
            timers.try_emplace({key, lane == Lane::kCritical}, SteadyTime::max()).first->second;
        due = std::min(due, clock.Steady() + delay);
      } else if (move <= 3) {
        queue.Done(key);
        running.erase(key);
      } else {
        for (const auto& [timed, due] : timers) {
          if (due <= clock.Steady()) owed.insert(timed.first);
        }
        std::erase_if(timers, [&](const auto& timer) { return timer.second <= clock.Steady(); });
        if (const std::optional<std::string> got = queue.TryGet()) {
          ASSERT_EQ(owed.erase(*got), 1);
          ASSERT_FALSE(namespace_is_full(*got));
          ASSERT_TRUE(running.insert(*got).second);
        } else {
          for (const std::string& left : owed) {
            ASSERT_TRUE(running.contains(left) || namespace_is_full(left));
          }
        }
      }
    }
  }
}

// Runs `work` for each key on `count` threads, until it is destroyed.
class Workers {
 public:
  Workers(WorkQueue& queue, int count, const std::function<void(const std::string&)>& work)
      : queue_(queue), threads_(count) {
    for (std::jthread& thread : threads_) {
      thread = std::jthread([&queue, work] {
        for (std::optional<std::string> key = queue.Get(); key; key = queue.DoneAndGet(*key)) {
          work(*key);
        }
      });
    }
  }
  ~Workers() { queue_.ShutDown(); }

 private:
  WorkQueue& queue_;
  std::vector<std::jthread> threads_;
};

TEST(WorkQueueThreads, AKeyIsNeverWithTwoWorkersAndNoWakeUpIsLost) {
  constexpr int kKeys = 6;
  constexpr int kRounds = 300;
  std::array<std::atomic<bool>, kKeys> busy{};
  std::array<int, kKeys> rounds{};
  std::latch finished(kKeys);
  WorkQueue queue;
  const Workers workers(queue, 4, [&](const std::string& key) {
    const int index = std::stoi(key);
    EXPECT_FALSE(busy.at(index).exchange(true));
    const int round = ++rounds.at(index);
    if (round == kRounds) {
      finished.count_down();
    } else if (round % 3 == 0) {
      queue.AddAfter(key, 1us * index);
    } else {
      queue.Add(key, round % 2 == 0 ? Lane::kUrgent : Lane::kBackground);
    }
    std::this_thread::yield();
    busy.at(index) = false;
  });
  for (int i = 0; i < kKeys; ++i) queue.Add(std::to_string(i));
  finished.wait();
}

TEST(WorkQueueThreads, DoneWakesAWorkerForAKeyThatWaitedForItsNamespace) {
  std::latch other_namespace_ran(1);
  std::latch held_key_ran(1);
  WorkQueue queue({.max_running_per_namespace = 1});
  queue.Add("a/hangs");
  ASSERT_EQ(queue.Get(), "a/hangs");
  queue.Add("a/held");
  const Workers workers(queue, 2, [&](const std::string& key) {
    (key == "a/held" ? held_key_ran : other_namespace_ran).count_down();
  });
  queue.Add("b/1");
  other_namespace_ran.wait();
  while (queue.GetStats().running > 1) std::this_thread::yield();
  EXPECT_EQ(queue.GetStats().depth, 1);
  queue.Done("a/hangs");
  held_key_ran.wait();
}

TEST(WorkQueueThreads, TimersStillFireWhileTheWorkersThatKeptThemAreBusy) {
  constexpr int kWorkers = 4;
  std::latch all_running(kWorkers + 1);
  WorkQueue queue;
  queue.AddAfter("a/far-off", 24h);
  const Workers workers(queue, kWorkers, [&](const auto&) { all_running.arrive_and_wait(); });
  for (int i = 1; i <= kWorkers; ++i) queue.AddAfter(std::to_string(i), 1ms * i);
  all_running.arrive_and_wait();
  EXPECT_EQ(queue.GetStats().timers, 1);
}

}  // namespace
}  // namespace kube::workqueue

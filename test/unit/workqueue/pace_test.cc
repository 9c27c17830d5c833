#include <gtest/gtest.h>

#include <algorithm>
#include <latch>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "kube/api/identity.h"
#include "kube/util/token_bucket.h"
#include "kube/workqueue/work_queue.h"

namespace kube::workqueue {
namespace {

using namespace std::chrono_literals;

// Five workers under a manual clock. They share a limit of 20 requests a second, and each of them
// makes its key's requests one after the other.
class PacedWorkers {
 public:
  static constexpr Duration kRoundTrip = 4ms;

  explicit PacedWorkers(int burst = 30) : rate_{50ms, burst} {
    const auto time_until_free = [this](int requests) {
      const SteadyTime free_at = bucket_.HasAt(rate_, std::min<int64_t>(requests, rate_.burst));
      return std::max(free_at - clock_.Steady(), Duration::zero());
    };
    queue_.PaceBy({time_until_free, burst});
  }

  void Add(const std::string& key, int requests, Lane lane = Lane::kUrgent) {
    requests_of_[key] = requests;
    queue_.Add(key, lane);
  }

  void AddMany(const std::string& ns, int requests, int keys = 400) {
    for (int index = 0; index < keys; ++index) Add(ns + '/' + std::to_string(index), requests);
  }

  void RunFor(Duration time) {
    for (; time > Duration::zero(); time -= 1ms, clock_.Advance(1ms)) {
      for (Worker& worker : workers_) Step(worker);
    }
  }

  // The requests that have taken a token, and those of them that had to wait for it.
  int SentBy(const std::string& ns) { return sent_[ns]; }
  int DelayedIn(const std::string& ns) { return delayed_[ns]; }
  size_t running() const { return queue_.GetStats().running; }

 private:
  struct Worker {
    std::optional<std::string> key;
    int requests_left = 0;
    SteadyTime answered_at;
  };

  void Step(Worker& worker) {
    const SteadyTime now = clock_.Steady();
    if (now < worker.answered_at) return;
    if (worker.requests_left == 0) {
      if (worker.key) queue_.Done(*worker.key);
      worker.key = queue_.TryGet();
      if (!worker.key) return;
      worker.requests_left = requests_of_.at(*worker.key);
    }
    const std::string ns(api::SplitKey(worker.key.value()).first);
    const Duration delay = bucket_.Take(rate_, now);
    --worker.requests_left;
    worker.answered_at = now + delay + kRoundTrip;
    ++sent_[ns];
    if (delay > Duration::zero()) ++delayed_[ns];
  }

  const TokenBucket::Rate rate_;
  TokenBucket bucket_;
  ManualClock clock_;
  WorkQueue queue_{{.max_running_per_namespace = 4}, clock_};
  std::vector<Worker> workers_{5};
  std::map<std::string, int> requests_of_;
  std::map<std::string, int> sent_;
  std::map<std::string, int> delayed_;
};

TEST(Pace, AQuietNamespaceNeverWaitsBesideAMassRollout) {
  for (const int requests_of_noisy_key : {1, 2, 3, 4}) {
    for (Duration arrival = 0ms; arrival < 1s; arrival += 7ms) {
      SCOPED_TRACE(testing::Message()
                   << requests_of_noisy_key << " each, after " << arrival / 1ms << " ms");
      PacedWorkers workers;
      workers.AddMany("noisy", requests_of_noisy_key, /*keys=*/60);
      workers.RunFor(arrival);
      workers.Add("quiet/web", 3);
      workers.RunFor(3 * PacedWorkers::kRoundTrip);
      ASSERT_EQ(workers.SentBy("quiet"), 3);
      ASSERT_EQ(workers.DelayedIn("quiet"), 0);
    }
  }
}

TEST(Pace, TheReserveFillsAgainBesideSeveralCrowdedNamespaces) {
  PacedWorkers workers;
  for (const char* ns : {"a", "b", "c"}) workers.AddMany(ns, 2);
  for (int round = 1; round <= 20; ++round) {
    workers.RunFor(613ms);
    workers.Add("quiet/web", 4);
    workers.RunFor(4 * PacedWorkers::kRoundTrip);
    ASSERT_EQ(workers.SentBy("quiet"), 4 * round);
  }
  EXPECT_EQ(workers.DelayedIn("quiet"), 0);
  EXPECT_NEAR(workers.SentBy("a"), workers.SentBy("c"), 2);
}

TEST(Pace, ALoneNamespaceGetsEveryTokenButTheReserve) {
  for (const int burst : {1, 2, 5, 10, 30}) {
    for (const int requests_of_key : {2, 3, 20}) {
      SCOPED_TRACE(testing::Message()
                   << "a burst of " << burst << ", " << requests_of_key << " each");
      PacedWorkers workers(burst);
      workers.AddMany("alone", requests_of_key);
      workers.RunFor(30s);
      EXPECT_GE(workers.SentBy("alone"), 600 + burst - std::min(burst / 2, 8) - 1);
    }
  }
}

TEST(Pace, AFewKeysMayUseTheWholeBurst) {
  PacedWorkers workers;
  for (const char* key : {"shop/a", "shop/b", "shop/c"}) workers.Add(key, 10);
  workers.RunFor(10 * PacedWorkers::kRoundTrip);
  EXPECT_EQ(workers.SentBy("shop"), 30);
  EXPECT_EQ(workers.DelayedIn("shop"), 0);
}

TEST(Pace, QuietNamespacesThatUseUpTheReserveStarveNobody) {
  PacedWorkers workers;
  workers.AddMany("noisy", 2);
  int before = 0;
  for (int period = 0; period < 10; ++period) {
    for (int tick = 0; tick < 300; ++tick) {
      for (const char* key : {"a/hot", "b/hot", "c/hot"}) workers.Add(key, 2);
      workers.RunFor(10ms);
    }
    EXPECT_GE(workers.SentBy("noisy") - before, 4) << "in period " << period;
    before = workers.SentBy("noisy");
  }
}

TEST(Pace, ACriticalKeyOfACrowdedNamespaceUsesTheReserve) {
  PacedWorkers workers;
  workers.AddMany("noisy", 2);
  workers.RunFor(2s + 20ms);
  ASSERT_EQ(workers.running(), 0U);
  const int before = workers.SentBy("noisy");
  workers.Add("noisy/399", 4, Lane::kCritical);
  workers.RunFor(4 * PacedWorkers::kRoundTrip);
  EXPECT_EQ(workers.SentBy("noisy") - before, 4);
  EXPECT_EQ(workers.DelayedIn("noisy"), 0);
}

TEST(Pace, TwoKeysRunOnceManyNamespacesHaveUsedUpTheLimit) {
  PacedWorkers workers;
  for (int index = 0; index < 200; ++index) workers.Add(std::to_string(index) + "/web", 3);
  workers.RunFor(2s);
  EXPECT_EQ(workers.running(), 2U);
}

TEST(Pace, IdleWorkersWakeForAHeldKeyThoughTheNextTimerIsFarAway) {
  WorkQueue queue;
  queue.PaceBy({[](int) { return Duration(1ms); }, 30});
  queue.AddAfter("other/later", 1h);
  std::vector<std::jthread> workers;
  workers.reserve(3);
  std::latch finished(20);
  for (int count = 0; count < 3; ++count) {
    workers.emplace_back([&] {
      while (const std::optional<std::string> key = queue.Get()) {
        queue.Done(*key);
        finished.count_down();
      }
    });
  }
  for (int index = 0; index < 20; ++index) queue.Add("noisy/" + std::to_string(index));
  finished.wait();
  EXPECT_EQ(queue.GetStats().depth, 0U);
  queue.ShutDown();
  workers.clear();
}

}  // namespace
}  // namespace kube::workqueue

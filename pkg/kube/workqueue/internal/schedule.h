#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "kube/util/clock.h"
#include "kube/workqueue/internal/fair_queue.h"
#include "kube/workqueue/internal/pace.h"
#include "kube/workqueue/work_queue.h"

namespace kube::workqueue::internal {

// Decides which key runs next. It holds the rules of WorkQueue, without the locks and the waiting.
//
// Not thread-safe.
class Schedule {
 public:
  struct Turn {
    std::string key;
    Duration waited;
  };

  // A key has one timer of each kind. Taking the key cancels kLatestRun.
  enum class TimerKind { kOrdinary, kCritical, kLatestRun };

  explicit Schedule(size_t max_running_per_namespace)
      : max_running_per_namespace_(max_running_per_namespace) {}

  void PaceBy(RateLimit limit) { pace_ = Pace(std::move(limit)); }

  // Returns whether there may now be one more key for a worker to take.
  bool Add(const std::string& key, Lane lane, SteadyTime now);
  void AddAt(const std::string& key, Lane lane, SteadyTime due, TimerKind kind);

  // Adds the keys whose timers are due, and then returns the next key to run, if any.
  std::optional<Turn> Take(SteadyTime now);

  // Returns how long the key ran, or nothing if it was not running.
  std::optional<Duration> Done(const std::string& key, SteadyTime now);

  // Whether Take would return a key without the help of a timer, if the rate limit allowed it.
  bool HasReady() const { return HasKeyOutside(full_namespaces_); }
  std::optional<SteadyTime> NextDue() const;
  Stats GetStats(SteadyTime now) const;

 private:
  struct Waiting {
    Lane lane;
    SteadyTime since;
    // The key's place in its lane. It has none while it is still running.
    std::optional<FairQueue::Ticket> ticket;
  };
  using TimerId = std::pair<std::string, TimerKind>;
  struct Timer {
    Lane lane;
    SteadyTime due;
  };

  FairQueue& QueueOf(Lane lane);
  // Critical keys pay no heed to `skipped`, which must include the full namespaces.
  bool HasKeyOutside(const NamespaceSet& skipped) const;
  Lane NextLane(const NamespaceSet& skipped);
  NamespaceSet CrowdedNamespaces() const;
  Duration WaitOfCrowded(const NamespaceSet& crowded, Duration until_reserve, SteadyTime now);
  void FireTimers(SteadyTime now);
  void CancelTimer(const TimerId& id);
  void UpdateFullNamespaces(const std::string& key);

  const size_t max_running_per_namespace_;  // Zero means no limit.
  NamespaceSet full_namespaces_;  // Those that have as many keys running as the limit allows.

  Pace pace_;
  // When to call Take again. It is set while the last call has held keys back for the rate limit.
  std::optional<SteadyTime> held_until_;

  FairQueue critical_;
  FairQueue urgent_;
  FairQueue background_;
  int turns_denied_to_background_ = 0;

  std::unordered_map<std::string, Waiting> waiting_;
  std::unordered_map<std::string, SteadyTime> running_;
  std::map<TimerId, Timer> timers_;
  std::set<std::pair<SteadyTime, TimerId>> timers_by_time_;

  uint64_t adds_ = 0;
  uint64_t retries_ = 0;
};

}  // namespace kube::workqueue::internal

#include "kube/workqueue/work_queue.h"

#include <algorithm>
#include <condition_variable>
#include <unordered_map>
#include <utility>

#include "kube/util/mutex.h"
#include "kube/workqueue/internal/schedule.h"

namespace kube::workqueue {
namespace {

using TimerKind = internal::Schedule::TimerKind;

// Keeps the sum of a time and a delay from overflowing.
constexpr Duration kLongestDelay = std::chrono::years(100);

}  // namespace

// One idle worker, the timekeeper, sleeps until the next timer. The others sleep until they are
// woken, so that neither a key nor a timer wakes them all.
struct WorkQueue::State {
  State(Options chosen, const Clock& time)
      : options(std::move(chosen)), clock(time), schedule(options.max_running_per_namespace) {}

  // Notify this after unlocking. The woken worker often runs at once, and would find the lock
  // taken.
  std::condition_variable& IdleWorker() KUBE_REQUIRES(mutex) {
    return sleepers > 0 ? wake_sleeper : wake_timekeeper;
  }

  void Sleep(MutexLock& lock) KUBE_REQUIRES(mutex) {
    const std::optional<SteadyTime> due = schedule.NextDue();
    if (due && !timekeeper_wakes_at) {
      timekeeper_wakes_at = due;
      wake_timekeeper.wait_for(lock.native(), *due - clock.Steady());
      timekeeper_wakes_at.reset();
    } else {
      // Keys that this worker has found held back may be due before the next timer.
      if (due && due < timekeeper_wakes_at) wake_timekeeper.notify_one();
      ++sleepers;
      wake_sleeper.wait(lock.native());
      --sleepers;
    }
  }

  std::optional<std::string> Take(bool wait) {
    MutexLock lock(mutex);
    while (!shut_down) {
      if (std::optional<internal::Schedule::Turn> turn = schedule.Take(clock.Steady())) {
        // This worker is about to be busy, so another must take the remaining keys or wait for the
        // next timer.
        const bool needs_another =
            schedule.HasReady() || (schedule.NextDue() && !timekeeper_wakes_at);
        std::condition_variable& another = IdleWorker();
        lock.unlock();
        if (needs_another) another.notify_one();
        if (options.observe_queue_duration) options.observe_queue_duration(turn->waited);
        return std::move(turn->key);
      }
      if (!wait) break;
      Sleep(lock);
    }
    return std::nullopt;
  }

  void SetTimer(const std::string& key, Duration delay, Lane lane, TimerKind kind) {
    const SteadyTime due = clock.Steady() + std::clamp(delay, Duration(0), kLongestDelay);
    const MutexLock lock(mutex);
    if (shut_down) return;

    const std::optional<SteadyTime> earliest = schedule.NextDue();
    schedule.AddAt(key, lane, due, kind);
    if (earliest && *earliest <= due) return;
    // The timekeeper may be waiting for an earlier timer that has been cancelled.
    if (timekeeper_wakes_at && *timekeeper_wakes_at <= due) return;
    (timekeeper_wakes_at ? wake_timekeeper : wake_sleeper).notify_one();
  }

  void Finish(const std::string& key, bool wake_another) {
    MutexLock lock(mutex);
    const std::optional<Duration> ran = schedule.Done(key, clock.Steady());
    if (!ran) return;
    // The key itself may be waiting again, or another key may have waited for its namespace.
    const bool needs_another = wake_another && schedule.HasReady();
    std::condition_variable& another = IdleWorker();
    lock.unlock();
    if (needs_another) another.notify_one();
    if (options.observe_work_duration) options.observe_work_duration(*ran);
  }

  const Options options;
  const Clock& clock;

  Mutex mutex;
  std::condition_variable wake_sleeper;
  std::condition_variable wake_timekeeper;
  int sleepers KUBE_GUARDED_BY(mutex) = 0;
  std::optional<SteadyTime> timekeeper_wakes_at KUBE_GUARDED_BY(mutex);  // Empty if there is none.
  bool shut_down KUBE_GUARDED_BY(mutex) = false;
  internal::Schedule schedule KUBE_GUARDED_BY(mutex);
  std::unordered_map<std::string, int> failures KUBE_GUARDED_BY(mutex);
};

WorkQueue::WorkQueue(Options options, const Clock& clock)
    : state_(std::make_unique<State>(std::move(options), clock)) {}

WorkQueue::~WorkQueue() = default;

void WorkQueue::PaceBy(RateLimit limit) {
  const MutexLock lock(state_->mutex);
  state_->schedule.PaceBy(std::move(limit));
}

void WorkQueue::Add(const std::string& key, Lane lane) {
  MutexLock lock(state_->mutex);
  if (state_->shut_down || !state_->schedule.Add(key, lane, state_->clock.Steady())) return;
  std::condition_variable& worker = state_->IdleWorker();
  lock.unlock();
  worker.notify_one();
}

void WorkQueue::AddAfter(const std::string& key, Duration delay, Lane lane) {
  state_->SetTimer(key, delay, lane,
                   lane == Lane::kCritical ? TimerKind::kCritical : TimerKind::kOrdinary);
}

void WorkQueue::AddWithin(const std::string& key, Duration delay, Lane lane) {
  state_->SetTimer(key, delay, lane, TimerKind::kLatestRun);
}

Duration WorkQueue::AddRateLimited(const std::string& key, Lane lane, Duration at_least) {
  int doublings = 0;
  {
    const MutexLock lock(state_->mutex);
    doublings = state_->failures[key]++;
  }
  const Duration longest = std::min(state_->options.longest_retry, kLongestDelay);
  Duration delay = state_->options.first_retry;
  for (; doublings > 0 && delay < longest; --doublings) delay *= 2;

  delay = std::max(std::min(delay, longest), at_least);
  AddAfter(key, delay, lane);
  return delay;
}

void WorkQueue::Forget(const std::string& key) {
  const MutexLock lock(state_->mutex);
  state_->failures.erase(key);
}

int WorkQueue::NumRequeues(const std::string& key) const {
  const MutexLock lock(state_->mutex);
  const auto entry = state_->failures.find(key);
  return entry == state_->failures.end() ? 0 : entry->second;
}

std::optional<std::string> WorkQueue::Get() { return state_->Take(/*wait=*/true); }
std::optional<std::string> WorkQueue::TryGet() { return state_->Take(/*wait=*/false); }

void WorkQueue::Done(const std::string& key) { state_->Finish(key, /*wake_another=*/true); }

std::optional<std::string> WorkQueue::DoneAndGet(const std::string& key) {
  state_->Finish(key, /*wake_another=*/false);
  return Get();
}

std::optional<SteadyTime> WorkQueue::NextDue() const {
  const MutexLock lock(state_->mutex);
  return state_->schedule.NextDue();
}

void WorkQueue::ShutDown() {
  const MutexLock lock(state_->mutex);
  state_->shut_down = true;
  state_->wake_sleeper.notify_all();
  state_->wake_timekeeper.notify_all();
}

Stats WorkQueue::GetStats() const {
  const MutexLock lock(state_->mutex);
  return state_->schedule.GetStats(state_->clock.Steady());
}

}  // namespace kube::workqueue

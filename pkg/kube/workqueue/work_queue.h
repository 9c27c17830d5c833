#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "kube/util/clock.h"

namespace kube::workqueue {

// Critical keys go before all others, and can starve them, so keep that lane for rare work. Urgent
// keys come next, but background keys get one turn in sixteen of those that are left.
enum class Lane { kUrgent, kBackground, kCritical };

struct Options {
  // The delay of AddRateLimited starts at `first_retry`, and doubles up to `longest_retry`.
  Duration first_retry = std::chrono::milliseconds(5);
  Duration longest_retry = std::chrono::seconds(30);

  // These feed histograms. They are called on the worker's thread, under no lock.
  std::function<void(Duration)> observe_queue_duration;  // From Add to Get.
  std::function<void(Duration)> observe_work_duration;   // From Get to Done.

  // How many keys of one namespace may run at once, in all lanes together. Zero means no limit. Set
  // it below the number of workers, so that a namespace whose work hangs leaves a worker free for
  // the others. Keys without a namespace count as one namespace.
  size_t max_running_per_namespace = 0;
};

// The rate limit that the workers' requests share.
struct RateLimit {
  // How long it takes until that many requests could go without waiting. It runs under the queue's
  // lock, so it must be quick, and must not call the queue.
  std::function<Duration(int requests)> time_until_free;
  int burst = 0;
};

struct Stats {
  uint64_t adds = 0;     // An Add of a key that was waiting already is not counted.
  uint64_t retries = 0;  // Calls of AddAfter, AddWithin and AddRateLimited.
  size_t depth = 0;      // Keys that wait, for a worker, their own Done or their namespace.
  size_t running = 0;
  size_t timers = 0;
  Duration unfinished_work{};  // Summed over the running keys.
  Duration longest_running{};
  std::string longest_running_key;
};

// Hands keys of the form "namespace/name" to workers:
//
//   while (const auto key = queue.Get()) {
//     if (Reconcile(*key)) queue.Forget(*key);
//     else queue.AddRateLimited(*key);
//     queue.Done(*key);
//   }
//
// A key is in the queue at most once, and is never with two workers. If it is added while it runs,
// it is handed out again after Done. Within a lane, namespaces take turns, and a namespace that was
// idle goes first. No key is ever dropped.
//
// Thread-safe, and has no thread of its own. It must outlive its workers.
class WorkQueue {
 public:
  explicit WorkQueue(Options options = {}, const Clock& clock = SystemClock());
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  ~WorkQueue();

  // Lets keys wait here, where namespaces take turns, and not in the rate limit, which serves
  // requests in their order of arrival:
  //
  // - While the limit is nearly used up, at most two keys run.
  // - A namespace with many keys waiting leaves a few requests unused, so that a key of another
  //   namespace, or a critical key, is handed out at once and finds them.
  void PaceBy(RateLimit limit);

  // Adds the key. If it is waiting already, it moves up to `lane`, but never down.
  void Add(const std::string& key, Lane lane = Lane::kUrgent);

  // Adds the key after `delay`. A key has one timer, which keeps the earliest time and the most
  // urgent lane that it was given. The critical lane has a second timer of its own, so that a
  // deadline does not make a key's earlier wake-ups critical too. Add cancels neither.
  void AddAfter(const std::string& key, Duration delay, Lane lane = Lane::kUrgent);

  // Adds the key after `delay`, unless it is handed to a worker before then. Use it for a change
  // that any later run will see. Its timer is separate from those of AddAfter.
  void AddWithin(const std::string& key, Duration delay, Lane lane = Lane::kUrgent);

  // Counts a failure and adds the key after its back-off, or after `at_least` (a Retry-After) if
  // that is longer. Returns the delay.
  Duration AddRateLimited(const std::string& key, Lane lane = Lane::kUrgent,
                          Duration at_least = {});

  // Clears the key's failures. Call it after a success, and when the object is gone.
  void Forget(const std::string& key);
  int NumRequeues(const std::string& key) const;

  // Waits for a key. Returns nothing once the queue is shut down.
  std::optional<std::string> Get();

  // Every key that Get or TryGet returned must come back here.
  void Done(const std::string& key);

  // Does what Done and then Get do, but wakes no other worker for the key that this one will take.
  std::optional<std::string> DoneAndGet(const std::string& key);

  // These serve tests and simulations, which move the clock themselves. TryGet returns a key that
  // is ready now, and never waits. NextDue returns the time of the earliest timer, or the
  // time at which the keys that TryGet has held back for the rate limit are due, if that is
  // earlier.
  std::optional<std::string> TryGet();
  std::optional<SteadyTime> NextDue() const;

  // Wakes all workers, and hands out no more keys. The waiting keys are abandoned, since a
  // controller that starts again finds them by listing.
  void ShutDown();

  Stats GetStats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kube::workqueue

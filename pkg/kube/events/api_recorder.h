#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>
#include <thread>

#include "kube/client/client.h"
#include "kube/events/correlator.h"
#include "kube/events/event.h"
#include "kube/events/recorder.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "kube/util/result.h"

namespace kube::events {

// The two writes that an Event can take.
struct EventApi {
  using Write = std::function<Result<void>(const Event&, const std::stop_token&)>;
  Write create;
  Write patch;
};

// Creates the Event or, if it was sent before and has not expired, patches it. Safe to repeat.
Result<void> WriteEvent(const EventApi& api, const Event& event, const std::stop_token& stop);

// Returns how long to wait after try number `tries` failed with `error`, or nothing if the Event
// should be dropped.
std::optional<Duration> RetryDelay(const Error& error, int tries);

// Correlates Events and writes them to the apiserver, on a thread of its own.
class ApiRecorder final : public Recorder {
 public:
  // Further Events are dropped while the queue is full.
  static constexpr size_t kQueueLength = 1000;

  // Writes under a request budget of its own, and keeps `client`'s write gates.
  ApiRecorder(const client::Client& client, const Source& source, double qps, int burst);
  explicit ApiRecorder(EventApi api);
  ~ApiRecorder() override { Stop(); }

  void Record(const api::Identity& object, Type type, std::string_view reason,
              std::string_view message) override;
  void RecordMilestone(const api::Identity& object, std::string_view reason,
                       std::string_view message) override;

  // Waits up to half a second for the queued Events to be written, and drops the rest. Only the
  // thread that owns the recorder may call it.
  void Stop();

 private:
  void Enqueue(Occurrence occurrence);
  void Run(const std::stop_token& stop);
  void Deliver(const Event& event, const std::stop_token& stop) const;

  const EventApi api_;
  Correlator correlator_;  // Used by thread_ alone.

  Mutex mutex_;
  std::condition_variable changed_;
  // The first entry stays in the queue until it has been delivered.
  std::deque<Occurrence> queue_ KUBE_GUARDED_BY(mutex_);
  bool overflowed_ KUBE_GUARDED_BY(mutex_) = false;
  bool stopping_ KUBE_GUARDED_BY(mutex_) = false;

  std::jthread thread_;
};

}  // namespace kube::events

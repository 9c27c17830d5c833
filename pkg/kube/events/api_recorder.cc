#include "kube/events/api_recorder.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "kube/util/error_handlers.h"
#include "kube/util/text.h"
#include "kube/util/wait.h"

namespace kube::events {
namespace {

constexpr int kMaxTries = 12;
constexpr Duration kFirstRetry = std::chrono::milliseconds(250);
constexpr Duration kLongestRetry = std::chrono::seconds(10);
constexpr Duration kFlushTimeLimit = std::chrono::milliseconds(450);

Result<void> WithoutReply(const Result<std::string>& reply) {
  if (!reply) return reply.error();
  return {};
}

EventApi EventApiOf(const client::Client& client, const Source& source) {
  const auto create = [=](const Event& event, const std::stop_token& stop) {
    return WithoutReply(
        client.Create({kEvents, event.Namespace()}, EncodeEvent(event, source), {.stop = stop}));
  };
  const auto patch = [=](const Event& event, const std::stop_token& stop) {
    return WithoutReply(client.Patch({kEvents, event.Namespace(), event.name},
                                     client::PatchType::kMerge, EncodeRepeat(event),
                                     {.stop = stop}));
  };
  return {create, patch};
}

// Losing an Event does not matter if we are stopping, or if its namespace is being deleted.
bool WorthReporting(const Error& error) {
  return error.code != ErrorCode::kCancelled && error.code != ErrorCode::kNotFound &&
         error.cause != "NamespaceTerminating";
}

}  // namespace

Result<void> WriteEvent(const EventApi& api, const Event& event, const std::stop_token& stop) {
  if (event.sent_before) {
    Result<void> patched = api.patch(event, stop);
    if (patched || patched.error().code != ErrorCode::kNotFound) return patched;
  }
  Result<void> created = api.create(event, stop);
  if (!created && created.error().code == ErrorCode::kAlreadyExists) return {};
  return created;
}

std::optional<Duration> RetryDelay(const Error& error, int tries) {
  const bool transient = error.code == ErrorCode::kUnavailable ||
                         error.code == ErrorCode::kTimeout ||
                         error.code == ErrorCode::kTooManyRequests || error.retry_after.count() > 0;
  if (!transient || tries >= kMaxTries) return std::nullopt;
  return std::max<Duration>(std::min(kFirstRetry * (1 << (tries - 1)), kLongestRetry),
                            error.retry_after);
}

std::unique_ptr<Recorder> MakeRecorder(const client::Client& client, const Source& source,
                                       double qps, int burst) {
  return std::make_unique<ApiRecorder>(client, source, qps, burst);
}

ApiRecorder::ApiRecorder(const client::Client& client, const Source& source, double qps, int burst)
    : ApiRecorder(EventApiOf(client.WithBudget(qps, burst), source)) {}

ApiRecorder::ApiRecorder(EventApi api)
    : api_(std::move(api)), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void ApiRecorder::Record(const api::Identity& object, Type type, std::string_view reason,
                         std::string_view message) {
  Enqueue({object, type, Printable(reason), Printable(message), SystemClock().Wall()});
}

void ApiRecorder::RecordMilestone(const api::Identity& object, std::string_view reason,
                                  std::string_view message) {
  Enqueue({object, Type::kNormal, Printable(reason), Printable(message), SystemClock().Wall(),
           /*milestone=*/true});
}

void ApiRecorder::Enqueue(Occurrence occurrence) {
  MutexLock lock(mutex_);
  if (stopping_) return;
  if (queue_.size() >= kQueueLength) {
    overflowed_ = true;
    return;
  }
  queue_.push_back(std::move(occurrence));
  lock.unlock();
  changed_.notify_all();
}

void ApiRecorder::Stop() {
  {
    MutexLock lock(mutex_);
    if (std::exchange(stopping_, true)) return;
    changed_.wait_for(lock.native(), kFlushTimeLimit,
                      [this]() KUBE_REQUIRES(mutex_) { return queue_.empty(); });
  }
  thread_ = {};
}

void ApiRecorder::Run(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] {
    const MutexLock lock(mutex_);
    changed_.notify_all();
  });
  MutexLock lock(mutex_);
  while (!stop.stop_requested()) {
    if (queue_.empty()) {
      changed_.wait(lock.native());
      continue;
    }
    Occurrence occurrence = std::move(queue_.front());
    const bool overflowed = std::exchange(overflowed_, false);
    lock.unlock();

    // The overflow is reported on this thread, because HandleError may delay its caller and Record
    // must not wait.
    if (overflowed) HandleError({ErrorCode::kTooManyRequests, "dropped Events: too many waiting"});
    if (const auto event = correlator_.Correlate(std::move(occurrence), SystemClock().Steady())) {
      Deliver(*event, stop);
    }

    lock.lock();
    queue_.pop_front();
    changed_.notify_all();
  }
}

void ApiRecorder::Deliver(const Event& event, const std::stop_token& stop) const {
  for (int tries = 1;; ++tries) {
    const Result<void> written = WriteEvent(api_, event, stop);
    if (written) return;
    const std::optional<Duration> delay = RetryDelay(written.error(), tries);
    if (!delay && WorthReporting(written.error())) {
      HandleError(written.error().Wrap("dropped an Event"));
    }
    if (!delay || !wait::Sleep(*delay, stop)) return;
  }
}

}  // namespace kube::events

#include "kube/cache/internal/processor.h"

#include <condition_variable>
#include <deque>
#include <stop_token>
#include <thread>
#include <utility>

namespace kube::cache::detail {

class Processor::Listener {
 public:
  // All listeners share one batch, because the notifications of a first list take megabytes.
  using Batch = std::shared_ptr<const std::vector<Notification>>;

  explicit Listener(Handler handler) : handler_(std::move(handler)) {}

  void Push(Batch batch) {
    {
      const MutexLock lock(mutex_);
      pending_.push_back(std::move(batch));
    }
    arrived_.notify_one();
  }

  void Start() {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (WaitForBatch(stop)) Deliver(stop);
    });
  }

  // Waits for a handler that is running, on whichever thread.
  void Stop() {
    thread_ = {};
    MutexLock lock(mutex_);
    released_.wait(lock.native(), [this]() KUBE_REQUIRES(mutex_) { return !claimed_; });
  }

  // One caller at a time may deliver, so that the notifications stay in order.
  bool Claim() {
    const MutexLock lock(mutex_);
    return !std::exchange(claimed_, true);
  }

  // Delivers until the queue is empty, and gives the claim up.
  void DeliverClaimed(const std::stop_token& stop) {
    try {
      while (const Batch batch = TakeOrRelease()) {
        for (const Notification& notification : *batch) {
          if (stop.stop_requested()) break;
          handler_(notification);
        }
      }
    } catch (...) {
      const MutexLock lock(mutex_);
      Release();
      throw;
    }
  }

  // If another caller has the claim, that one delivers what is queued.
  void Deliver(const std::stop_token& stop) {
    if (Claim()) DeliverClaimed(stop);
  }

 private:
  Batch TakeOrRelease() {
    const MutexLock lock(mutex_);
    if (pending_.empty()) {
      Release();
      return nullptr;
    }
    Batch batch = std::move(pending_.front());
    pending_.pop_front();
    return batch;
  }

  void Release() KUBE_REQUIRES(mutex_) {
    claimed_ = false;
    released_.notify_all();
  }

  bool WaitForBatch(const std::stop_token& stop) {
    MutexLock lock(mutex_);
    return arrived_.wait(lock, stop, [this]() KUBE_REQUIRES(mutex_) {
      return !pending_.empty();
    }) && !stop.stop_requested();
  }

  const Handler handler_;
  Mutex mutex_;
  std::condition_variable_any arrived_;
  std::condition_variable released_;
  std::deque<Batch> pending_ KUBE_GUARDED_BY(mutex_);
  bool claimed_ KUBE_GUARDED_BY(mutex_) = false;
  std::jthread thread_;
};

Processor::Processor() = default;
Processor::~Processor() { Stop(); }

std::function<void()> Processor::AddListener(Handler handler, std::vector<Notification> backlog) {
  const MutexLock lock(mutex_);
  Listener& listener = *listeners_.emplace_back(std::make_unique<Listener>(std::move(handler)));
  const bool caller_delivers = mode_ == Mode::kInline && listener.Claim();
  listener.Push(std::make_shared<const std::vector<Notification>>(std::move(backlog)));
  if (mode_ == Mode::kThreads) listener.Start();
  if (!caller_delivers) return [] {};
  return [&listener, stop = stop_.get_token()] { listener.DeliverClaimed(stop); };
}

void Processor::Distribute(std::vector<Notification> notifications) {
  const auto batch = std::make_shared<const std::vector<Notification>>(std::move(notifications));
  const MutexLock lock(mutex_);
  for (const auto& listener : listeners_) listener->Push(batch);
}

void Processor::Start(bool inline_handlers) {
  const MutexLock lock(mutex_);
  if (mode_ != Mode::kOnRequest) return;
  mode_ = inline_handlers ? Mode::kInline : Mode::kThreads;
  if (inline_handlers) return;
  for (const auto& listener : listeners_) listener->Start();
}

void Processor::Stop() {
  stop_.request_stop();
  if (const MutexLock lock(mutex_); std::exchange(mode_, Mode::kStopped) == Mode::kStopped) return;
  for (Listener* listener : Listeners()) listener->Stop();
}

void Processor::Deliver() {
  for (Listener* listener : Listeners()) listener->Deliver(stop_.get_token());
}

void Processor::DeliverIfInline() {
  if (const MutexLock lock(mutex_); mode_ != Mode::kInline) return;
  Deliver();
}

std::vector<Processor::Listener*> Processor::Listeners() {
  const MutexLock lock(mutex_);
  std::vector<Listener*> listeners;
  listeners.reserve(listeners_.size());
  for (const auto& listener : listeners_) listeners.push_back(listener.get());
  return listeners;
}

}  // namespace kube::cache::detail

#include "kube/cache/internal/processor.h"

#include <condition_variable>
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

  void Stop() { thread_ = {}; }

  void Deliver(const std::stop_token& stop) {
    std::vector<Batch> batches;
    {
      const MutexLock lock(mutex_);
      batches.swap(pending_);
    }
    for (const Batch& batch : batches) {
      for (const Notification& notification : *batch) {
        if (stop.stop_requested()) return;
        handler_(notification);
      }
    }
  }

 private:
  bool WaitForBatch(const std::stop_token& stop) {
    MutexLock lock(mutex_);
    return arrived_.wait(lock, stop, [this]() KUBE_REQUIRES(mutex_) {
      return !pending_.empty();
    }) && !stop.stop_requested();
  }

  const Handler handler_;
  Mutex mutex_;
  std::condition_variable_any arrived_;
  std::vector<Batch> pending_ KUBE_GUARDED_BY(mutex_);
  std::jthread thread_;
};

Processor::Processor() = default;
Processor::~Processor() { Stop(); }

void Processor::AddListener(Handler handler, std::vector<Notification> backlog) {
  auto listener = std::make_unique<Listener>(std::move(handler));
  listener->Push(std::make_shared<const std::vector<Notification>>(std::move(backlog)));

  const MutexLock lock(mutex_);
  if (running_) listener->Start();
  listeners_.push_back(std::move(listener));
}

void Processor::Distribute(std::vector<Notification> notifications) {
  if (notifications.empty()) return;
  const auto batch = std::make_shared<const std::vector<Notification>>(std::move(notifications));
  const MutexLock lock(mutex_);
  for (const auto& listener : listeners_) listener->Push(batch);
}

void Processor::Start() {
  const MutexLock lock(mutex_);
  if (std::exchange(running_, true)) return;
  for (const auto& listener : listeners_) listener->Start();
}

void Processor::Stop() {
  {
    const MutexLock lock(mutex_);
    if (!std::exchange(running_, false)) return;
  }
  for (Listener* listener : Listeners()) listener->Stop();
}

void Processor::Deliver() {
  for (Listener* listener : Listeners()) listener->Deliver({});
}

std::vector<Processor::Listener*> Processor::Listeners() {
  const MutexLock lock(mutex_);
  std::vector<Listener*> listeners;
  listeners.reserve(listeners_.size());
  for (const auto& listener : listeners_) listeners.push_back(listener.get());
  return listeners;
}

}  // namespace kube::cache::detail

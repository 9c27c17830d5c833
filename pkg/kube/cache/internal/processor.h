#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "kube/cache/pipeline.h"
#include "kube/cache/store.h"
#include "kube/util/mutex.h"

namespace kube::cache::detail {

// Hands notifications to listeners, in order. No handler runs under a lock.
//
// Thread-safe, but a handler must not call Stop.
class Processor {
 public:
  Processor();
  Processor(const Processor&) = delete;
  Processor& operator=(const Processor&) = delete;
  ~Processor();

  // The caller must call the result once it holds no lock. If handlers run inline, that delivers
  // the backlog.
  [[nodiscard]] std::function<void()> AddListener(Handler handler,
                                                  std::vector<Notification> backlog);
  void Distribute(std::vector<Notification> notifications);

  // Unless handlers run inline, each listener gets a thread, so that a slow one holds up no other.
  // That includes the listeners that are added later.
  void Start(bool inline_handlers);

  // Waits for the handlers that are running, and calls no more.
  void Stop();

  // Calls the handlers on the caller's thread. Tests call this instead of Start.
  void Deliver();

  // Does the same if the handlers were started inline, and otherwise nothing.
  void DeliverIfInline();

 private:
  class Listener;
  enum class Mode { kOnRequest, kThreads, kInline, kStopped };

  std::vector<Listener*> Listeners();

  std::stop_source stop_;
  Mutex mutex_;
  std::vector<std::unique_ptr<Listener>> listeners_ KUBE_GUARDED_BY(mutex_);
  Mode mode_ KUBE_GUARDED_BY(mutex_) = Mode::kOnRequest;
};

}  // namespace kube::cache::detail

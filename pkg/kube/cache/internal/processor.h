#pragma once

#include <memory>
#include <vector>

#include "kube/cache/pipeline.h"
#include "kube/cache/store.h"
#include "kube/util/mutex.h"

namespace kube::cache::detail {

// Hands notifications to listeners, in order. Each listener has its own queue, so a slow one holds
// up no other. No handler runs under a lock.
//
// Thread-safe, but a handler must not call Stop.
class Processor {
 public:
  Processor();
  Processor(const Processor&) = delete;
  Processor& operator=(const Processor&) = delete;
  ~Processor();

  void AddListener(Handler handler, std::vector<Notification> backlog);
  void Distribute(std::vector<Notification> notifications);

  // Gives each listener a thread, including the listeners that are added later.
  void Start();

  // Waits for the handlers that are running, and calls no more.
  void Stop();

  // Empties every listener's queue on the caller's thread. Tests call this instead of Start.
  void Deliver();

 private:
  class Listener;
  std::vector<Listener*> Listeners();

  Mutex mutex_;
  std::vector<std::unique_ptr<Listener>> listeners_ KUBE_GUARDED_BY(mutex_);
  bool running_ KUBE_GUARDED_BY(mutex_) = false;
};

}  // namespace kube::cache::detail

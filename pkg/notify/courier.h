#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>

#include "kube/metrics/registry.h"
#include "kube/util/mutex.h"
#include "notify/outbox.h"

namespace deployment_controller::notify {

// Posts the news of one sink, on a thread of its own that starts with the first news.
//
// Thread-safe. No call waits for the sink.
class Courier {
 public:
  // What the couriers of all sinks share.
  struct Context {
    std::string user_agent;
    kube::metrics::Family<kube::metrics::Counter> notifications;
    kube::metrics::Family<kube::metrics::Counter> requests;
    std::function<void(const std::string& key)> wake;
  };

  struct Waiting {
    size_t count = 0;
    kube::Duration longest{0};
  };

  // `context` must outlive it.
  Courier(std::string name, const Sink& sink, const Context& context);
  ~Courier() { Stop(); }

  // Puts other settings in force. What waits goes to the new URL, if its namespace is still
  // allowed.
  void Configure(const Sink& sink);
  bool Admits(const std::string& ns) const;

  // As those of controller::Notifier.
  bool Send(const rollout::News& news);
  Outbox::Delivery DeliveryOf(const std::string& id) const;
  void Forget(const std::string& id);

  Waiting waiting() const;

  // Breaks off a request, and ends the thread. Send fails from then on.
  void Stop();

 private:
  struct Errand {
    std::shared_ptr<const Sink> sink;
    Batch batch;
  };

  void Run();
  // Its batch is empty after Stop.
  Errand AwaitErrand();
  void Settle(const Batch& batch, const Outcome& outcome);
  void Finish(const Batch& over, const std::string& result) const;
  kube::metrics::Counter Count(const std::string& result) const;

  const std::string name_;
  const Context& context_;
  std::stop_source stop_;

  mutable kube::Mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const Sink> sink_ KUBE_GUARDED_BY(mutex_);
  Outbox outbox_ KUBE_GUARDED_BY(mutex_);
  std::jthread thread_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace deployment_controller::notify

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "controller/ports/notifier.h"
#include "kube/metrics/registry.h"
#include "kube/util/mutex.h"
#include "notify/courier.h"
#include "settings/watched_file.h"

namespace deployment_controller::notify {

// Posts news to the sinks of --notifications-file. Each sink has its own queue and thread, so none
// delays another. No URL reaches a log, an error or a metric.
//
// The calls of the Notifier are thread-safe. One thread at a time may make the others.
class Sender final : public controller::Notifier {
 public:
  // Fails if the file cannot be used now. Sends nothing.
  static kube::Result<std::unique_ptr<Sender>> Open(const std::string& path,
                                                    const std::string& user_agent,
                                                    kube::metrics::Registry& registry);
  ~Sender() override { Stop(); }

  // Starts a thread that calls Reload every second.
  void WatchFile();
  // Puts the file in force if its content has changed. After an error, the earlier sinks stay.
  kube::Result<void> Reload() { return file_.Load(); }
  // Does not wait for any sink. Afterwards nobody is woken, and what was queued is never sent.
  void Stop();

  void Start(std::function<void(const std::string& key)> wake,
             std::function<void()> wake_all) override;
  std::string ProblemOf(const std::string& sink, const std::string& ns) const override;
  // It also returns false if the sink has a problem for that namespace.
  bool Send(const std::string& sink, const rollout::News& news) override;
  Delivery DeliveryOf(const std::string& sink, const std::string& id) const override;
  void Forget(const std::string& sink, const std::string& id) override;

 private:
  using Couriers = std::map<std::string, std::shared_ptr<Courier>>;

  Sender(const std::string& path, const std::string& user_agent, kube::metrics::Registry& registry);

  kube::Result<void> Use(const std::string& text);
  void Wake(const std::string& key) const;
  Couriers AllCouriers() const;
  // It is null if there is no such sink.
  std::shared_ptr<Courier> CourierOf(const std::string& sink) const;
  kube::metrics::Collector PerSink(double (*value)(const Courier::Waiting&)) const;

  const Courier::Context context_;
  settings::WatchedFile file_;

  mutable kube::Mutex mutex_;
  Couriers couriers_ KUBE_GUARDED_BY(mutex_);
  std::function<void(const std::string&)> wake_ KUBE_GUARDED_BY(mutex_) = [](const auto&) {};
  std::function<void()> wake_all_ KUBE_GUARDED_BY(mutex_) = [] {};

  std::vector<kube::metrics::Registration> gauges_;
  std::jthread watcher_;
};

}  // namespace deployment_controller::notify

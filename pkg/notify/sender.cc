#include "notify/sender.h"

#include <utility>

#include "notify/sinks/sinks_file.h"

namespace deployment_controller::notify {

Sender::Sender(const std::string& path, const std::string& user_agent,
               kube::metrics::Registry& registry)
    : context_{.user_agent = user_agent,
               .notifications =
                   registry.AddCounter("deployment_controller_notifications_total",
                                       "Notifications, by sink and by what became of them."),
               .requests = registry.AddCounter("deployment_controller_notification_requests_total",
                                               "Requests to sinks, by sink and result."),
               .wake = [this](const std::string& key) { Wake(key); }},
      file_(path, "notifications", registry,
            [this](const std::string& text) { return Use(text); }) {
  gauges_ = {
      registry.CollectGauge(
          "deployment_controller_notifications_queued", "Notifications that wait for each sink.",
          PerSink([](const Courier::Waiting& each) { return static_cast<double>(each.count); })),
      registry.CollectGauge("deployment_controller_notification_wait_seconds",
                            "How long the oldest notification has waited for each sink.",
                            PerSink([](const Courier::Waiting& each) {
                              return kube::metrics::Seconds(each.longest);
                            }))};
}

kube::Result<std::unique_ptr<Sender>> Sender::Open(const std::string& path,
                                                   const std::string& user_agent,
                                                   kube::metrics::Registry& registry) {
  std::unique_ptr<Sender> sender(new Sender(path, user_agent, registry));
  if (const kube::Result<void> loaded = sender->Reload(); !loaded) return loaded.error();
  return sender;
}

void Sender::WatchFile() {
  watcher_ = std::jthread([this](const std::stop_token& stop) { file_.Watch(stop); });
}

void Sender::Stop() {
  watcher_ = {};
  for (const auto& [name, courier] : AllCouriers()) courier->Stop();
}

void Sender::Start(std::function<void(const std::string& key)> wake,
                   std::function<void()> wake_all) {
  const kube::MutexLock lock(mutex_);
  wake_ = std::move(wake);
  wake_all_ = std::move(wake_all);
}

std::string Sender::ProblemOf(const std::string& sink, const std::string& ns) const {
  const std::shared_ptr<Courier> courier = CourierOf(sink);
  if (!courier) return "the daemon's notifications file has no such sink";
  return courier->Admits(ns) ? "" : "the daemon's notifications file keeps it for other namespaces";
}

bool Sender::Send(const std::string& sink, const rollout::News& news) {
  const std::shared_ptr<Courier> courier = CourierOf(sink);
  return courier && courier->Send(news);
}

Sender::Delivery Sender::DeliveryOf(const std::string& sink, const std::string& id) const {
  const std::shared_ptr<Courier> courier = CourierOf(sink);
  return courier ? courier->DeliveryOf(id) : Delivery::kUnknown;
}

void Sender::Forget(const std::string& sink, const std::string& id) {
  if (const std::shared_ptr<Courier> courier = CourierOf(sink)) courier->Forget(id);
}

kube::Result<void> Sender::Use(const std::string& text) {
  const kube::Result<Sinks> sinks = ParseSinksFile(file_.path(), text);
  if (!sinks) return sinks.error();

  Couriers removed = AllCouriers();
  Couriers couriers;
  for (const auto& [name, sink] : *sinks) {
    if (auto kept = removed.extract(name)) {
      kept.mapped()->Configure(sink);
      couriers.insert(std::move(kept));
    } else {
      couriers[name] = std::make_shared<Courier>(name, sink, context_);
    }
  }
  kube::MutexLock lock(mutex_);
  couriers_ = std::move(couriers);
  const std::function<void()> wake_all = wake_all_;
  lock.unlock();

  for (const auto& [name, courier] : removed) courier->Stop();
  wake_all();
  return {};
}

void Sender::Wake(const std::string& key) const {
  kube::MutexLock lock(mutex_);
  const std::function<void(const std::string&)> wake = wake_;
  lock.unlock();
  wake(key);
}

Sender::Couriers Sender::AllCouriers() const {
  const kube::MutexLock lock(mutex_);
  return couriers_;
}

std::shared_ptr<Courier> Sender::CourierOf(const std::string& sink) const {
  const kube::MutexLock lock(mutex_);
  const auto found = couriers_.find(sink);
  return found == couriers_.end() ? nullptr : found->second;
}

kube::metrics::Collector Sender::PerSink(double (*value)(const Courier::Waiting&)) const {
  return [this, value] {
    std::vector<kube::metrics::Sample> samples;
    for (const auto& [name, courier] : AllCouriers()) {
      samples.push_back({{{"sink", name}}, value(courier->waiting())});
    }
    return samples;
  };
}

}  // namespace deployment_controller::notify

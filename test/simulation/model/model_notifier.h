#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include "controller/ports/notifier.h"
#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

// One process's sender, with one sink. A crash loses what it has queued.
class ModelNotifier final : public controller::Notifier {
 public:
  explicit ModelNotifier(World& world) : world_(world) {}

  void Start(std::function<void(const std::string&)> wake,
             std::function<void()> /*wake_all*/) override {
    wake_ = std::move(wake);
  }
  std::string ProblemOf(const std::string& /*sink*/, const std::string& /*ns*/) const override {
    return "";
  }
  bool Send(const std::string& /*sink*/, const rollout::News& news) override {
    if (!over_.contains(news.id)) queued_[news.id] = news;
    return true;
  }
  Delivery DeliveryOf(const std::string& /*sink*/, const std::string& id) const override {
    if (over_.contains(id)) return Delivery::kOver;
    return queued_.contains(id) ? Delivery::kQueued : Delivery::kUnknown;
  }
  void Forget(const std::string& /*sink*/, const std::string& id) override { over_.erase(id); }

  void Deliver() {
    if (world_.sink_is_down) return;
    for (const auto& [id, news] : std::exchange(queued_, {})) {
      world_.journal.Note("sink", "takes ", id);
      world_.told[id] = news;
      over_.insert(id);
      wake_(news.ns + '/' + news.deployment);
    }
  }

 private:
  World& world_;
  std::function<void(const std::string&)> wake_;
  std::map<std::string, rollout::News> queued_;
  std::set<std::string> over_;
};

}  // namespace deployment_controller::simulation

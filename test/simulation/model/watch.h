#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kube/cache/manual_informer.h"
#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

// Plays the Reflector between one of the server's tables and a real informer.
template <typename Record>
class Watch {
 public:
  using Object = typename Table<Record>::Object;

  Watch(World& world, Table<Record>& table) : world_(world), table_(table) {}

  // Brings the next `count` events as far as the store.
  void Receive(size_t count) {
    using Type = typename Table<Record>::Event::Type;
    if (table_.unsent.empty()) return;
    for (; count > 0 && !table_.unsent.empty(); --count) {
      auto& [type, object] = table_.unsent.front();
      if (world_.server.mixed()) RenderAs(world_.server.NewerServesWatch(), object);
      Trim(object);
      if (type == Type::kAdded) {
        informer.Add(std::move(object));
      } else if (type == Type::kUpdated) {
        informer.Update(std::move(object));
      } else {
        informer.Delete(std::move(object));
      }
      table_.unsent.pop_front();
    }
    informer.Process();
    undelivered_ = true;
  }

  // Lists the table again. The events that the watch still owed are never seen.
  void Relist() {
    std::vector<Object> objects;
    const bool newer = world_.server.NewerServesWatch();
    for (const Record& each : table_.rows) RenderAs(newer, objects.emplace_back(each.object));
    for (Object& each : objects) Trim(each);
    table_.unsent.clear();
    const kube::api::ResourceVersion version(std::to_string(world_.server.version()));
    informer.Replace(std::move(objects), {version, world_.clock.Steady()});
    informer.Process();
    undelivered_ = true;
    world_.journal.Note("informer", "lists ", Object::kResource.kind, "s at @", version.text());
  }

  void RunHandlers() {
    if (!std::exchange(undelivered_, false)) return;
    informer.Deliver();
    handled_at = world_.clock.Steady();
    handled_version = std::stoull("0" + informer.lister().position().version.text());
  }

  void CatchUp() {
    Receive(table_.unsent.size());
    RunHandlers();
  }

  // Takes one random step: receives a few events, runs the handlers, stalls, resumes or relists.
  void Stumble() {
    const int roll = world_.random.Below(100);
    if (roll < 40) {
      Receive(1 + world_.random.Below(3));
    } else if (roll < 70) {
      RunHandlers();
    } else if (roll < 90) {
      stalled = !stalled;
    } else {
      Relist();
    }
  }

  // Ends a stall, either with the events that are owed or with a new list in their place.
  void Resume(bool relist) {
    if (std::exchange(stalled, false) && relist) Relist();
  }

  kube::cache::ManualInformer<Object> informer;
  bool stalled = false;
  kube::SteadyTime handled_at;
  uint64_t handled_version = 0;  // The handlers have heard of every change up to this one.

 private:
  static void Trim([[maybe_unused]] Object& object) {
    if constexpr (requires { object.TrimForCache(); }) object.TrimForCache();
  }

  World& world_;
  Table<Record>& table_;
  bool undelivered_ = false;
};

}  // namespace deployment_controller::simulation

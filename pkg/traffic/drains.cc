#include "traffic/drains.h"

#include <algorithm>

#include "kube/util/text.h"
#include "rollout/model/router.h"
#include "traffic/forks.h"

namespace deployment_controller::traffic {
namespace {

using rollout::kAllRequests;

// A route or a selector as it is now.
struct Entrance {
  Flow flow;
  kube::api::Uid uid;
  const RouteInPlay* route = nullptr;
  const Record* record = nullptr;
};

Flow FlowOf(const RouteInPlay& each, const Layout& layout) {
  Flow flow;
  for (size_t index = 0; index < each.forks.size(); ++index) {
    for (const Fork& fork : each.forks[index]) {
      for (const auto& [version, share] : SharesOf(fork, each.route->rules[index], each.record)) {
        int32_t& highest = version.empty() ? flow.by_pods : flow.shares[version];
        highest = std::max(highest, share);
        if (!version.empty()) flow.twins.insert(CopyName(fork.service, layout.VersionOf(version)));
      }
    }
  }
  for (const TestersRule& rule : each.testers)
    flow.tested.insert(layout.OriginOf(rule.twin()).value_or(CopyMark()).version.replica_set);
  return flow;
}

std::map<std::string, Entrance> EntrancesOf(const Layout& layout) {
  std::map<std::string, Entrance> entrances;
  for (const RouteInPlay& each : layout.routes) {
    entrances[each.route->Name().ToString()] = {FlowOf(each, layout), each.route->id.uid, &each,
                                                each.stored};
  }
  for (const auto& [name, service] : layout.services) {
    if (service.pinned.empty()) continue;
    const auto record = service.object->records.find(layout.subject.name);
    entrances["service/" + name] = {
        .flow = {.shares = {{service.pinned, kAllRequests}}},
        .record = record != service.object->records.end() ? &record->second : nullptr};
  }
  return entrances;
}

// Each version that an earlier process may have given every request.
std::map<std::string, int32_t> WorstCase(const Layout& layout) {
  std::map<std::string, int32_t> shares;
  for (const auto& [name, twin] : layout.twins) shares[twin.version.replica_set] = kAllRequests;
  // Somebody may have deleted a twin a moment ago, which a gateway still uses.
  for (const RouteInPlay& each : layout.routes) {
    if (each.stored == nullptr) continue;
    for (const Version* version : {&each.stored->keeper, &each.stored->other}) {
      if (!version->replica_set.empty()) shares[version->replica_set] = kAllRequests;
    }
  }
  return shares;
}

// ResolvedRefs is about the whole route. It says nothing against us if another backend is missing,
// or while a canary has no pods yet.
bool ExplainsUnresolved(const Route& route, const Layout& layout) {
  return std::ranges::any_of(route.rules, [&](const Rule& rule) {
    return std::ranges::any_of(rule.backends, [&](const Backend& each) {
      if (each.service.empty()) return false;
      if (!layout.OriginOf(each.service))
        return layout.network.FindService(each.service) == nullptr;
      return layout.ReadyEndpoints(each.service) == 0;
    });
  });
}

// Sets the passage's objection, and returns whether every gateway that serves the route has
// answered.
bool HearGateways(const RouteInPlay& each, const Layout& layout, Passage& passage) {
  bool answered = true;
  for (const ParentReport& parent : each.route->parents) {
    std::string objection = parent.refusal;
    if (objection.empty() && !parent.unresolved.empty() && !ExplainsUnresolved(*each.route, layout))
      objection = parent.unresolved;
    const bool is_behind =
        parent.has_reported && parent.generation.value_or(passage.generation) < passage.generation;
    if (is_behind || !parent.has_reported) objection = parent.name + " has not reported on it";
    answered = answered && !is_behind;
    // The plan does not depend on a route that it no longer names.
    if (objection.empty() || (!each.is_named && !is_behind)) continue;
    passage.objection = "The last change of " + each.route->Name().ToString() +
                        " is not accepted: " + kube::Printable(objection, 400);
  }
  return answered;
}

class Tracker {
 public:
  Tracker(const Layout& layout, const DrainClock& clock, Drains& drains)
      : layout_(layout), clock_(clock), drains_(drains) {}

  void Run() {
    std::map<std::string, Entrance> entrances = EntrancesOf(layout_);
    // This stands for the selectors and the deleted routes that an earlier process knew of.
    if (!drains_.has_looked && !layout_.twins.empty() && !clock_.onlooker_time) entrances[""];
    for (const auto& [name, passage] : drains_.passages) entrances[name];
    drains_.next_ends_in.reset();
    for (const auto& [name, entrance] : entrances) {
      const auto [known, is_new] = drains_.passages.try_emplace(name);
      Passage& passage = known->second;
      if (is_new) {
        passage = FirstPassage(entrance);
      } else if (passage.flow != entrance.flow || passage.uid != entrance.uid) {
        passage = NextPassage(passage, entrance);
      }
      Advance(entrance, passage);
      if (entrance.route == nullptr && entrance.flow.shares.empty() && passage.drained)
        drains_.passages.erase(known);
    }
    drains_.has_looked = true;
  }

 private:
  Passage Begun(const Entrance& entrance) const {
    return {.flow = entrance.flow,
            .uid = entrance.uid,
            .generation = entrance.route != nullptr ? entrance.route->route->generation : 0,
            .began = clock_.now};
  }

  Passage FirstPassage(const Entrance& entrance) const {
    Passage passage = Begun(entrance);
    if (!drains_.has_looked) passage.earlier = WorstCase(layout_);
    const bool is_untouched = entrance.route != nullptr && entrance.record == nullptr &&
                              entrance.flow.twins.empty() && passage.earlier.empty();
    passage.drained = passage.settled = is_untouched;
    return passage;
  }

  Passage NextPassage(const Passage& last, const Entrance& entrance) const {
    Passage passage = Begun(entrance);
    passage.earlier = last.earlier;
    for (const auto& [version, share] : last.flow.shares)
      passage.earlier[version] = std::max(passage.earlier[version], share);
    for (const std::string& version : last.flow.tested)
      passage.earlier[version] = std::max(passage.earlier[version], kTestersShare);
    passage.drained = passage.settled = passage.earlier.empty() && entrance.flow.shares.empty();
    return passage;
  }

  void Advance(const Entrance& entrance, Passage& passage) {
    passage.objection.clear();
    const bool answered =
        entrance.route == nullptr || HearGateways(*entrance.route, layout_, passage);
    kube::SteadyTime since = clock_.now;
    kube::Duration drain_time = clock_.drain_time;
    if (clock_.onlooker_time && entrance.record != nullptr) {
      since -= *clock_.onlooker_time - entrance.record->written;
      drain_time = entrance.record->drain_time;
    }
    if (answered && !passage.answered) passage.answered = since;
    passage.unopposed = passage.objection.empty() ? passage.unopposed.value_or(since)
                                                  : std::optional<kube::SteadyTime>();

    if (passage.answered) Await(*passage.answered + drain_time, passage.drained);
    if (passage.unopposed) Await(*passage.unopposed + drain_time, passage.settled);
    if (passage.flow.twins.empty() && !passage.answered)
      Await(passage.began + kLongestRestore, passage.drained);
    // A route without our Services needs no consent before they are added.
    if (passage.flow.twins.empty() && passage.drained) passage.settled = true;
    if (passage.drained) passage.earlier.clear();
  }

  void Await(kube::SteadyTime end, bool& is_over) {
    is_over = is_over || end <= clock_.now;
    if (!is_over)
      drains_.next_ends_in =
          std::min(end - clock_.now, drains_.next_ends_in.value_or(kube::Duration::max()));
  }

  const Layout& layout_;
  const DrainClock& clock_;
  Drains& drains_;
};

}  // namespace

void TrackDrains(const Layout& layout, const DrainClock& clock, Drains& drains) {
  Tracker(layout, clock, drains).Run();
}

}  // namespace deployment_controller::traffic

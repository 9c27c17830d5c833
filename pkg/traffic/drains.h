#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "kube/util/clock.h"
#include "traffic/layout.h"

// Which changes of routes and selectors may not have taken effect yet. Only memory knows that, so a
// new process assumes the worst for one drain.
namespace deployment_controller::traffic {

// A gateway that never accepts the user's own rules must not hold up every later rollout.
inline constexpr std::chrono::minutes kLongestRestore(10);

// Testers count as the smallest share, so that their version keeps a pod until they have drained.
inline constexpr int32_t kTestersShare = 1;

// Where one route, or one selector, sends requests.
struct Flow {
  std::map<std::string, int32_t> shares;  // By ReplicaSet. Of several rules, the highest counts.
  int32_t by_pods = 0;
  std::set<std::string> twins;   // Those that it names, at any weight.
  std::set<std::string> tested;  // The ReplicaSets that it sends testers to.

  bool operator==(const Flow&) const = default;
};

// The latest change of a flow, on its way through the gateways.
struct Passage {
  Flow flow;
  std::map<std::string, int32_t> earlier;  // The highest shares that may still be in effect.
  kube::api::Uid uid;
  int64_t generation = 0;  // The first at which the route was seen with this flow.
  kube::SteadyTime began;
  std::optional<kube::SteadyTime> answered;   // Since when every gateway has reported on it.
  std::optional<kube::SteadyTime> unopposed;  // Since when none has objected either.
  bool drained = false;
  bool settled = false;
  std::string objection;
};

struct Drains {
  std::map<std::string, Passage> passages;  // By "httproute/NAME" or "service/NAME".
  bool has_looked = false;
  std::optional<kube::Duration> next_ends_in;
};

struct DrainClock {
  kube::SteadyTime now;
  kube::Duration drain_time{};
  // An onlooker has no memory. It counts each drain from the time in the record.
  std::optional<kube::WallTime> onlooker_time;
};

void TrackDrains(const Layout& layout, const DrainClock& clock, Drains& drains);

}  // namespace deployment_controller::traffic

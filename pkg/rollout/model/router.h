#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <algorithm>
#include "kube/util/clock.h"
#include "rollout/records/event.h"

// The planner's side of a router. It asks for a split of the requests, and knows nothing of rules
// or selectors. pkg/traffic has the routers. Versions go by the names of their ReplicaSets.
namespace deployment_controller::rollout {

// Shares of requests are counted in parts of this, since some gateways take no weight above 999.
inline constexpr int32_t kAllRequests = 1000;

// An empty split leaves everything as its user wrote it.
struct Split {
  std::string keeper;  // The version that is trusted with requests.
  std::string other;
  // What these two leave over goes through the user's Services, and so follows the pods.
  int32_t keeper_share = 0;
  int32_t other_share = 0;
  // The user's Services select only the version that has all requests.
  bool exclusive = false;
  // Both versions get their own Services even without a share, since a test calls them.
  bool needs_services = false;
  bool admits_testers = false;  // The requests with the testers' header go to `other`.

  bool operator==(const Split&) const = default;
};

// How requests reach one version.
struct TrafficSide {
  int32_t share = 0;  // The most that any route now sends straight to it.
  // The same, but until a change has drained, it also covers what was sent before.
  int32_t most = 0;
  int64_t endpoints = 0;              // Of its own Services, the one with the fewest counts.
  std::vector<std::string> services;  // Their names.
};

struct Traffic {
  // Why the routes that the plan names cannot be used, or an empty text.
  std::string problem;
  // That problem also means that a version's own Services cannot stand in for the user's.
  bool unfaithful = false;
  std::vector<Event> warnings;

  bool engaged = false;  // Some change of ours exists, or may still be in effect.
  std::map<std::string, TrafficSide> sides;
  int32_t by_pods = kAllRequests;  // The most that any route leaves to the user's Services.
  std::string pinned;              // A version that one of the user's Services selects alone.
  // The versions that one of the user's Services, as the user wrote it, would leave without
  // requests.
  std::vector<std::string> unselected;

  kube::WallTime changed;  // The time of our latest write to a route or a selector.
  bool accepted = true;    // Every gateway has answered the latest changes.
  bool drained = true;     // And the drain time has passed since.
  bool settled = true;     // And they have been free of objections for that long.
  std::string objection;   // A sentence about a gateway that objects now, or has not answered.
  // When any of this may change, although no event will tell.
  std::optional<kube::Duration> look_again_in;

  // Only `explain` has these: the routes that have our change, and the ways past it, as sentences.
  std::vector<std::string> routes;
  std::vector<std::string> bypasses;
  std::string testers;  // The header that a route now sends to the canary, or an empty text.

  bool IsSelected(const std::string& version) const {
    return std::ranges::count(unselected, version) == 0;
  }
  TrafficSide SideOf(const std::string& version) const {
    const auto found = sides.find(version);
    return found != sides.end() ? found->second : TrafficSide();
  }
};

struct RouterStep {
  std::string description;  // As Describe returns it.
  bool moves_requests = false;
};

// One look at a Deployment's routes and Services. It makes no request, and never changes.
class Router {
 public:
  virtual ~Router() = default;

  virtual const Traffic& traffic() const = 0;
  // Whether every route and Service is as `split` says. That may not have drained yet.
  virtual bool Has(const Split& split) const = 0;
  // The next write on the way there. There may be none yet, as while a new backend warms up.
  virtual std::optional<RouterStep> StepToward(const Split& split) const = 0;
};

}  // namespace deployment_controller::rollout

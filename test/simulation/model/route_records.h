#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "apps/replica_set.h"
#include "kube/util/clock.h"
#include "traffic/objects.h"

// The model's routes, Services and endpoints. As in records.h, each has the truth beside what the
// API shows.
namespace deployment_controller::simulation {

// Each namespace has one Service of the user's that selects the pods, and two routes to it.
inline constexpr const char* kRouteName = "shop";
inline constexpr const char* kSecondRoute = "inner";
inline constexpr const char* kUsersService = "front";
// The fingerprint of a rule that its author has pointed at a version's Service.
inline constexpr const char* kTestersRule = "testers";

// Shares of requests in thousandths, by the name of a version's Service. What is left goes to the
// user's Service.
using Shares = std::map<std::string, int32_t>;

int32_t ShareOf(const Shares& shares, const std::string& service);
int32_t ShareByPods(const Shares& shares);
bool IsTwin(const std::string& service);
std::string TwinOf(const apps::ReplicaSet& version);

// Those of the first rule, which is always for the Deployment's pods.
Shares SharesIn(const traffic::Route& route);

std::set<std::string> TestedIn(const traffic::Route& route);

// One generation of a route's rules, on its way through the gateway.
struct RouteVersion {
  int64_t generation = 0;
  Shares shares;                 // It has each twin that the first rule names, at any weight.
  kube::SteadyTime accept_at;    // The gateway accepts it no earlier than this.
  bool accepted = false;         // Once it has, `accept_at` is the time of that.
  bool is_ours = false;          // The controller has written it.
  std::set<std::string> tested;  // The twins that it sends testers to.
};

struct WatchedRoute : traffic::Route {
  static constexpr kube::api::Resource kResource = traffic::ResourceOf(rollout::RouteKind::kHttp);
};
struct WatchedService : traffic::Service {
  static constexpr kube::api::Resource kResource = traffic::kServices;
};
struct WatchedSlice : traffic::EndpointSlice {
  static constexpr kube::api::Resource kResource = traffic::kEndpointSlices;
};

struct HttpRouteRecord {
  WatchedRoute object;
  std::vector<traffic::Rule> users_rules;
  std::vector<RouteVersion> versions;  // The oldest comes first.
  bool was_stripped = false;           // The user's weights may have gone with our record.

  const Shares& shares() const { return versions.back().shares; }
};

struct ServiceRecord {
  WatchedService object;
  kube::api::Uid owner;  // It is empty for the user's Services.
  // Somebody has removed our record from a pinned selector, which then looks like the user's own.
  bool pin_was_disowned = false;
  // For the user's Service: until when callers may still reach only one version, by its hash, after
  // the controller has changed the selector.
  std::map<std::string, kube::SteadyTime> pinned_until;
};

struct SliceRecord {
  WatchedSlice object;
  // While the endpoints are out of date, this is when they will be brought up to date.
  std::optional<kube::SteadyTime> sync_at;
};

std::ostream& operator<<(std::ostream& out, const HttpRouteRecord& record);
std::ostream& operator<<(std::ostream& out, const ServiceRecord& record);
std::ostream& operator<<(std::ostream& out, const SliceRecord& record);

}  // namespace deployment_controller::simulation

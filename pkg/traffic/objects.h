#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <utility>
#include "apps/string_map.h"
#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/cache/object.h"
#include "kube/util/result.h"
#include "rollout/records/route_setting.h"
#include "rollout/records/stored_fields.h"
#include "rollout/records/testers_setting.h"
#include "traffic/matches.h"
#include "traffic/policy_kinds.h"

// The parts of routes, Services, endpoints and policies that the routers read. Tenants write them,
// and that must not halt a watch, so Decode fails only for a text that is no object with a name.
namespace deployment_controller::traffic {

using kube::cache::Ptr;
using rollout::RouteKind;
using rollout::TestersHeader;

// Every object that we have changed or made has this label, so that a new process finds them.
inline constexpr std::string_view kInUseLabel = "deployment-controller.io/in-use";

inline constexpr std::string_view kGatewayGroup = "gateway.networking.k8s.io";
inline constexpr kube::api::Resource kServices{"", "v1", "services", "Service"};
inline constexpr kube::api::Resource kEndpointSlices{"discovery.k8s.io", "v1", "endpointslices",
                                                     "EndpointSlice"};

constexpr kube::api::Resource ResourceOf(RouteKind kind) {
  if (kind == RouteKind::kHttp) return {kGatewayGroup, "v1", "httproutes", "HTTPRoute"};
  if (kind == RouteKind::kGrpc) return {kGatewayGroup, "v1", "grpcroutes", "GRPCRoute"};
  return kServices;
}

struct Version {
  std::string replica_set;
  std::string hash;  // The value of pod-template-hash.

  bool operator==(const Version&) const = default;
};

// What we have done to a route, or to a user's Service, for one Deployment. It is stored on that
// object, so that the object can be put back even after the Deployment has gone. Every later
// release must read it.
struct Record {
  struct Fork {
    std::optional<int32_t> users_weight;
    std::string written;  // The weights that we have written, to tell when somebody changes them.

    bool operator==(const Fork&) const = default;
  };

  Version keeper;
  Version other;
  int32_t keeper_share = 0;
  int32_t other_share = 0;
  rollout::Moment written;
  // That of the daemon which made the write. Only `explain` goes by it.
  std::chrono::seconds drain_time{};

  // These are for a route.
  std::set<std::string> services;     // The user's Services that have had twins in it.
  std::map<std::string, Fork> forks;  // By Fork::Key.
  std::set<std::string> cold;         // The twins that have not been in it for a drain yet.
  // The release began under format 1, which did not ask for faithful Services.
  bool lenient = false;

  // These are for a Service.
  apps::StringMap users_selector;
  apps::StringMap pinned_selector;
  // By the name of each port whose target the pin has changed.
  apps::StringMap users_targets;
  apps::StringMap pinned_targets;

  bool operator==(const Record&) const = default;
};

// By the Deployment's name. The rules of one route may belong to several.
using Records = std::map<std::string, Record>;

// Anybody who may edit a route can forge records, so an object with more of them counts as having
// none.
inline constexpr size_t kMostRecords = 16;

// What an object of our making stands for. A *twin* is such a copy of a user's Service, which has
// the pods of only one version.
struct CopyMark {
  std::string deployment;
  Version version;
  std::string original;

  bool operator==(const CopyMark&) const = default;
};

struct Backend {
  std::string service;  // Empty unless the backend is a Service in the route's own namespace.
  std::optional<int32_t> weight;
  std::string rest;  // As JSON: all but the weight, and but the name of such a Service.

  bool operator==(const Backend&) const = default;
};

struct Rule {
  std::string fingerprint;  // Of all but the backends.
  std::vector<Backend> backends;
  std::string name;
  std::vector<Match> matches;

  bool operator==(const Rule&) const = default;
};

// A rule of ours that sends the requests with a header to one version.
struct TestersRule {
  TestersHeader header;
  // The fingerprint of the user's rule that it is a copy of. It is empty once either has changed.
  std::string source;
  std::vector<Backend> backends;  // The user's Service without requests, and the version's twin.
  size_t matches = 0;             // How many it has.
  std::optional<size_t> place;    // Its index among all stored rules. A new one has none.

  const std::string& twin() const { return backends.back().service; }

  bool operator==(const TestersRule& other) const {
    return header == other.header && source == other.source && backends == other.backends;
  }
};

// One of a route's parentRefs.
struct Attachment {
  std::string parent;   // "KIND/NAMESPACE/NAME"
  std::string section;  // It is empty if the route attaches to every listener.
};

// What the gateway behind one of a route's parentRefs says.
struct ParentReport {
  std::string name;
  bool has_reported = false;
  std::optional<int64_t> generation;  // Some gateways do not say which they have seen.
  std::string refusal;                // Set unless the route is accepted.
  std::string unresolved;             // Set if some backend, of any rule, is not resolved.
};

struct Route {
  static kube::Result<Route> Decode(std::string_view text);

  kube::api::Identity id;
  RouteKind kind = RouteKind::kHttp;
  int64_t generation = 0;
  std::vector<Rule> rules;           // The user's, with our weights.
  std::vector<TestersRule> testers;  // Those of every Deployment.
  bool testers_come_last = true;     // No rule of the user's is stored after one of them.
  std::vector<ParentReport> parents;
  // These tell which other routes get the same requests, and which wins a tie.
  std::vector<Attachment> attachments;
  std::vector<std::string> hostnames;
  std::string created;  // As the server writes it, which sorts by time.
  Records records;
  std::set<std::pair<std::string, int64_t>> ports;  // Each backend's Service and port.
  bool is_borrowed = false;  // A write of ours has made us the field manager of its rules.
  std::string json;          // The whole object. A write copies from it what we do not know.

  rollout::RouteName Name() const { return {kind, id.name}; }
};

struct ServicePort {
  int64_t number = 0;
  // A number in digits, or a name. Only pods with a port of that name serve it.
  std::string target;
  std::string protocol = "TCP";

  bool HasNamedTarget() const {
    return target.find_first_not_of("0123456789") != std::string::npos;
  }
};

// By name.
using ServicePorts = std::map<std::string, ServicePort>;

struct Service {
  static kube::Result<Service> Decode(std::string_view text);

  kube::api::Identity id;
  std::string owner;  // The name of the ReplicaSet that controls it, if one does.
  apps::StringMap selector;
  apps::StringMap labels;
  apps::StringMap annotations;
  std::string settings;  // As JSON: the fields of the spec that a twin gets.
  bool is_headless = false;
  std::optional<CopyMark> mark;
  Records records;
  // The other field managers, as JSON. It is empty unless we manage a field of the spec too.
  std::string other_managers;
  ServicePorts ports;
  std::string ports_json;  // With all their fields, since a patch replaces the whole list.
  // These two are as the server writes them, which sorts by time. The second is the last write of
  // anybody else who manages the ports, and is empty if that is not known.
  std::string created;
  std::string ports_written;
};

struct EndpointSlice {
  static kube::Result<EndpointSlice> Decode(std::string_view text);

  kube::api::Identity id;
  std::string service;
  std::map<std::string, bool> pods;  // Whether each is ready.
  std::set<std::string> ports;       // The names of the Service's ports that these pods serve.
};

struct Policy {
  static kube::Result<Policy> Decode(std::string_view text);

  kube::api::Identity id;
  const PolicyKind* kind = nullptr;
  std::set<std::string> services;  // Those that it targets.
  std::string spec;                // As JSON.
  std::optional<CopyMark> mark;
};

// The objects of one namespace.
struct Network {
  std::vector<Ptr<Route>> routes;
  std::map<std::string, Ptr<Service>> services;  // By name.
  std::vector<Ptr<EndpointSlice>> slices;
  std::vector<Ptr<Policy>> policies;
  // The plurals of the kinds that the server has, and our role may not read.
  std::set<std::string_view> forbidden;
  // Those, and any others of which objects may be missing here.
  std::set<std::string_view> unlisted;
  // From watches: how far that of each plural has read.
  std::map<std::string_view, kube::api::ResourceVersion> positions;
  // When to read again, for a change that no event will tell of.
  std::optional<std::chrono::seconds> read_again_in;

  const Service* FindService(const std::string& name) const {
    const auto found = services.find(name);
    return found != services.end() ? found->second.get() : nullptr;
  }
};

}  // namespace deployment_controller::traffic

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <string_view>
#include "apps/replica_set.h"
#include "traffic/objects.h"
#include "traffic/ports.h"

// Which of a namespace's routes, backends and Services concern one Deployment. Other people edit,
// copy and strip them, so ours are recognized by what they are, and records only help.
namespace deployment_controller::traffic {

// The Deployment, as far as the routers know it. After its deletion, only the names are set.
struct Subject {
  std::string ns;
  std::string name;
  rollout::RouteNames named;
  apps::StringMap selector;
  std::vector<Ptr<apps::ReplicaSet>> replica_sets;
  std::string stable;  // Empty at rest.
  std::string canary;  // The ReplicaSet of the present template.
  std::optional<TestersHeader> testers;
  KnownPorts ports;  // The caches have no templates, so Steering adds these while it needs them.

  const apps::ReplicaSet* Find(const std::string& replica_set) const;
};

// The name of the copy of a Service or a policy for one version.
std::string CopyName(const std::string& original, const Version& version);

// Whether a Service with this selector has the pods of `version`, which may be null.
bool Selects(const apps::StringMap& selector, const apps::ReplicaSet* version);

// Whether a pod's name is one that this ReplicaSet gives.
bool IsPodOf(std::string_view pod, std::string_view replica_set);

// The backends of one rule that stand for one of the user's Services: it, and its twins.
struct Fork {
  std::string service;
  std::vector<size_t> members;           // Their indexes in the rule.
  std::optional<size_t> users;           // The index of the user's Service, if it is there.
  std::map<std::string, int64_t> twins;  // Their weights, by ReplicaSet.
  int64_t total = 0;                     // The weight of all members.
  bool has_neighbours = false;           // Other backends of the rule get requests too.

  std::string Key(const Rule& rule) const { return rule.fingerprint + '/' + service; }
};

struct RouteInPlay {
  Ptr<Route> route;
  bool is_named = false;
  const Record* stored = nullptr;
  const Record* record = nullptr;        // That, or else the last one that this process has seen.
  std::vector<std::vector<Fork>> forks;  // For each rule.
  std::vector<TestersRule> testers;      // Those that lead to the Deployment's twins.
  bool has_twins = false;
  std::string coarse_service;  // A Service whose weight in some rule is too low to be split.

  std::set<std::string> Services() const;  // Those of its forks.
};

// A Service of the user's that leads to the Deployment's pods.
struct UsersService {
  Ptr<Service> object;                  // Null if it has been deleted.
  apps::StringMap selector;             // As the user wrote it.
  std::string pinned;                   // The ReplicaSet that we have made it select alone.
  ServicePorts ports;                   // As the user wrote them.
  std::map<std::string, PortFit> fits;  // By ReplicaSet.

  PortFit FitOf(const std::string& replica_set) const;
  // Whether it leads to the pods of `version`, which may be null, as the user wrote it.
  bool Reaches(const apps::ReplicaSet* version) const;
};

// It points into all that it was made from.
class Layout {
 public:
  // `remembered` has the records that routes have had, by "httproute/NAME".
  Layout(const Network& all, const Subject& deployment, const Records& remembered);

  Version VersionOf(const std::string& replica_set) const;
  // What a Service of this name would stand for, if that is a twin. It need not exist.
  std::optional<CopyMark> OriginOf(const std::string& name) const;
  // Null unless it exists, and is a twin.
  Ptr<Service> TwinOf(const std::string& service, const std::string& replica_set) const;
  int64_t ReadyEndpoints(const std::string& service) const;
  bool IsSelectorRouter() const;

  const Network& network;
  const Subject& subject;
  std::vector<RouteInPlay> routes;
  std::map<std::string, UsersService> services;
  std::map<std::string, CopyMark> twins;  // Those that exist and that we may delete, by name.
  std::vector<Ptr<Policy>> policy_copies;
  // The pods of `services` and their twins, by Service, and whether each is ready.
  std::map<std::string, std::map<std::string, bool>> endpoints;
  // Stable or the canary, if its pods lack a port that a Service asks for by name, and that
  // Service.
  std::map<std::string, std::string> portless;
  std::vector<std::string> canary_only;  // Services that are left alone, since they select only it.
  bool is_lenient = false;

 private:
  void LearnVersions(const Records& remembered);
  void Learn(const Record& record);
  void FindCopies();
  bool StillNeedsTwins(const RouteInPlay& route, const std::string& service) const;
  void FindRoutes(const Records& remembered);
  std::vector<Fork> ForksOf(const Rule& rule, const Record* record) const;
  void AddKnownServices();
  void AddNewServices();
  UsersService AsUserWroteIt(const Ptr<Service>& service) const;
  bool HasTakenPinnedTarget(const UsersService& users, const ServicePort& pinned,
                            const ServicePort& recorded) const;
  void FitVersions(const std::string& name, UsersService& users) const;
  void GatherEndpoints();
  bool LacksPort(const EndpointSlice& slice) const;

  std::map<std::string, std::string> hashes_;        // By ReplicaSet.
  std::map<std::string, std::string> replica_sets_;  // By hash.
  std::map<std::string, CopyMark> recorded_twins_;   // By name.
};

}  // namespace deployment_controller::traffic

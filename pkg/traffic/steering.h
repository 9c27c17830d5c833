#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <mutex>
#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "traffic/freshness.h"
#include "traffic/network_api.h"
#include "traffic/position.h"

namespace deployment_controller::traffic {

// Makes the routers' requests, and remembers what they must know from one pass to the next. A
// namespace is watched only while one of its Deployments needs that. `key` is "namespace/name".
//
// Several threads may call it, each with another key.
class Steering {
 public:
  Steering(NetworkApi& api, Settings settings, const kube::Clock& clock)
      : api_(api), settings_(std::move(settings)), clock_(clock) {}
  Steering(const Steering&) = delete;
  Steering& operator=(const Steering&) = delete;
  ~Steering();

  // It calls `wake` for each Deployment that an earlier process has changed something for, and from
  // then on whenever a watched object of a Deployment changes.
  void Start(std::function<void(const std::string& key)> wake);

  // Call it when a Deployment names a route. Until then, no changed object is watched for.
  void ExpectRoutes();

  // Whether a route or a Service may have a change for this Deployment. Until the server has listed
  // those, that goes for any that `is_releasing`.
  bool Holds(const std::string& key, bool is_releasing = false);
  // Whether EndPass has anything to do.
  bool Follows(const std::string& key);

  kube::Result<std::shared_ptr<const Position>> Look(Subject subject);
  // Makes the next write from the latest position toward `split`, which must have one. It adds the
  // write's Events to `events`.
  kube::Result<std::shared_ptr<const Position>> Steer(const std::string& key,
                                                      const rollout::Split& split,
                                                      std::vector<rollout::Event>& events);

  // Unless the Deployment `goes_on` or still holds something, it is forgotten.
  void EndPass(const std::string& key, bool goes_on);

  const kube::Clock& clock() const { return clock_; }

 private:
  // It belongs to the worker that has its key.
  struct Memory {
    std::shared_ptr<NamespaceWatch> watch;
    std::set<RouteKind> kinds;
    Freshness freshness;
    Recollection recollection;
    std::shared_ptr<const Position> position;  // Only during a pass.
    KnownPorts ports;
    std::string counters_listed_for;  // The canary at that time.
    std::optional<Change> refused_copy;
    kube::SteadyTime refused_at;
  };
  struct Follower {
    bool holds = false;
    std::set<RouteKind> held_kinds;
    // The Services whose changes wake it. During a pass, all do.
    std::optional<std::set<std::string>> services;
    std::unique_ptr<Memory> memory = std::make_unique<Memory>();
  };

  void FindHoldings();
  void NoteHolding(const Holding& holding) KUBE_REQUIRES(mutex_);
  void Changed(const std::string& ns, const std::string& service);
  Memory& BeginLook(const std::string& key);
  kube::Result<Network> Read(const Subject& subject, Memory& memory);
  bool LearnPorts(const Subject& subject, Memory& memory);
  void Inquire(const Layout& layout, Memory& memory);
  std::shared_ptr<const Position> Place(const std::string& key, Network network, Subject subject,
                                        Memory& memory);

  NetworkApi& api_;
  const Settings settings_;
  const kube::Clock& clock_;
  std::function<void(const std::string&)> wake_;
  std::once_flag expects_routes_;
  std::shared_ptr<void> holdings_watch_;

  kube::Mutex mutex_;
  std::map<std::string, Follower> followers_ KUBE_GUARDED_BY(mutex_);
  // Set while the list of holdings has failed: when to ask again.
  std::optional<kube::SteadyTime> list_again_at_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace deployment_controller::traffic

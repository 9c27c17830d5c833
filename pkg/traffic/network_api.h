#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "kube/util/result.h"
#include "traffic/layout.h"
#include "traffic/writes.h"

namespace deployment_controller::traffic {

// Keeps the objects of one namespace in memory, for as long as somebody holds it.
class NamespaceWatch {
 public:
  virtual ~NamespaceWatch() = default;

  // The first call for a kind of route waits for its list. The result is empty while the watches
  // cannot follow the server, or the role does not allow them.
  virtual std::optional<Network> Read(const std::set<RouteKind>& kinds) = 0;
  // Gives the events that are on their way a few milliseconds. Returns false if it cannot wait.
  virtual bool AwaitEvents() = 0;
};

// An object that has a change of ours.
struct Holding {
  std::string key;  // The Deployment's "namespace/name".
  RouteKind kind = RouteKind::kHttp;
};

// The object that a write has left. There is none after a removal.
using Reply = std::variant<std::monostate, Route, Service, Policy>;

// The requests about routes, Services and what is tied to them. Implementations are thread-safe.
class NetworkApi {
 public:
  // `service` is the Service that a change is about. It is empty for a route or a policy.
  using Listener = std::function<void(const std::string& ns, const std::string& service)>;

  virtual ~NetworkApi() = default;

  virtual kube::Result<std::vector<Holding>> ListHoldings() = 0;
  // It tells of each object that comes to have a change of ours, for as long as the result is held.
  virtual std::shared_ptr<void> WatchHoldings(std::function<void(const Holding&)> found) = 0;

  // All who hold the watch of one namespace share it, and the first one's listener.
  virtual std::shared_ptr<NamespaceWatch> Watch(const std::string& ns, Listener listener) = 0;
  // Asks the server instead. It may leave out what does not concern `subject`.
  virtual kube::Result<Network> Read(const Subject& subject, const std::set<RouteKind>& kinds) = 0;

  virtual kube::Result<Reply> Make(const Change& change, bool dry_run) = 0;

  // As Inquiries has them. The first is about the pods that `selector` finds.
  virtual kube::Result<std::map<std::string, std::string>> ListWorkloads(
      const Subject& subject, const apps::StringMap& selector) = 0;
  virtual std::vector<std::string> ListPodCounters(const Subject& subject) = 0;
  // It may leave out a ReplicaSet that has gone, and add others that the selector finds.
  virtual kube::Result<KnownPorts> ListPorts(const Subject& subject) = 0;
};

}  // namespace deployment_controller::traffic

#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <thread>

#include "kube/util/mutex.h"
#include "test/support/cluster/control_plane.h"
#include "test/support/cluster/http_server.h"
#include "test/support/cluster/loopback.h"

namespace kube::test {

inline constexpr std::string_view kGatewayGroup = "gateway.networking.k8s.io";
inline constexpr api::Resource kHttpRoutes{kGatewayGroup, "v1", "httproutes", "HTTPRoute"};
inline constexpr api::Resource kGrpcRoutes{kGatewayGroup, "v1", "grpcroutes", "GRPCRoute"};
inline constexpr api::Resource kServices{"", "v1", "services", "Service"};

// How often each answer was given. An answer is a pod's image, or else "HTTP " and the status.
using Answers = std::map<std::string, int>;

// A real Traefik, which serves the Gateways "front" and "side" of one namespace. It installs the
// Gateway API. Simulated pods have no addresses, so it also runs a server for each image, and keeps
// the EndpointSlices that point the namespace's Services at those. An image with "http-errors" in
// its name answers with 500.
class Gateway {
 public:
  Gateway(const ControlPlane& plane, std::string ns);

  static void RemoveApi(const ControlPlane& plane);

  Process& traefik() { return *traefik_; }
  int metrics_port() const { return metrics_port_; }

  // Sends `count` requests to the Gateway `name`. `header` is "NAME: VALUE".
  Answers Ask(int count, const std::string& path = "/", const std::string& name = "front",
              const std::string& header = "") const;

  // From now on, asks "front" about 50 times a second.
  void KeepAsking(const std::string& header = "");
  // A failure to publish the endpoints counts as an answer too.
  Answers AnswersSoFar() const;

 private:
  void PublishEndpoints();
  void PublishSlice(const std::string& service, const std::string& image, const Json& endpoints);

  const ControlPlane& plane_;
  const std::string ns_;
  const std::map<std::string, int> ports_{{"front", FreePort()}, {"side", FreePort()}};
  const int metrics_port_ = FreePort();
  std::optional<Process> traefik_;

  // Only `publisher_` uses these two.
  std::map<std::string, HttpServer> servers_;  // By image.
  std::map<std::string, Json> slices_;         // Their endpoints, by name.

  mutable Mutex mutex_;
  Answers answers_ KUBE_GUARDED_BY(mutex_);
  std::jthread publisher_;
  std::jthread asker_;
};

}  // namespace kube::test

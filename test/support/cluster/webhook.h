#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "test/support/cluster/control_plane.h"
#include "test/support/cluster/http_server.h"

namespace kube::test {

// An admission webhook for the ReplicaSets of one namespace, in force for as long as it exists.
class Webhook {
 public:
  struct Verdict {
    std::string refusal;     // Admitted if empty.
    std::string json_patch;  // Unchanged if empty.
    int refusal_status = 403;
  };
  // Gets the AdmissionRequest of each create and update, on the webhook's threads.
  using Policy = std::function<Verdict(const Json& request)>;

  Webhook(const ControlPlane& plane, std::string ns, Policy policy);
  ~Webhook();

 private:
  void Review(const HttpRequest& request, Stream& reply);

  const ControlPlane& plane_;
  std::string ns_;
  Policy policy_;
  std::atomic<bool> in_force_ = false;
  HttpServer server_;
};

// A policy that adds a container to the template of each new ReplicaSet, as a service mesh might.
Webhook::Verdict InjectSidecar(const Json& request);

}  // namespace kube::test

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "kube/api/resource.h"
#include "kube/client/client.h"

namespace kube::test {

using Json = nlohmann::json;

inline constexpr api::Resource kNamespaces{"", "v1", "namespaces", "Namespace"};
inline constexpr api::Resource kPods{"", "v1", "pods", "Pod"};
inline constexpr api::Resource kEvents{"", "v1", "events", "Event"};
inline constexpr api::Resource kServiceAccounts{"", "v1", "serviceaccounts", "ServiceAccount"};
inline constexpr api::Resource kDeployments{"apps", "v1", "deployments", "Deployment"};
inline constexpr api::Resource kReplicaSets{"apps", "v1", "replicasets", "ReplicaSet"};
inline constexpr api::Resource kLeases{"coordination.k8s.io", "v1", "leases", "Lease"};

// The apiserver in JSON, for arranging a test and looking at its result. Thread-safe.
class Api {
 public:
  explicit Api(const std::string& kubeconfig);

  const client::Client& client() const { return client_; }

  // Null if it does not exist.
  Json Get(const client::Target& target) const;
  std::vector<Json> List(const client::Target& target, const std::string& selector = {}) const;
  Json Create(const client::Target& target, const Json& object) const;
  Json MergePatch(const client::Target& target, const Json& patch) const;
  // Absence counts as success.
  void Delete(const client::Target& target, const client::DeleteOptions& how = {}) const;

 private:
  client::Client client_;
};

// The value at a JSON pointer such as "/status/replicas". The server omits what is zero or empty,
// so that is what absence reads as.
const Json& At(const Json& object, const std::string& pointer);
std::string TextAt(const Json& object, const std::string& pointer);
int64_t NumberAt(const Json& object, const std::string& pointer);

}  // namespace kube::test

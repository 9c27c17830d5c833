#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "test/support/cluster/api.h"
#include "test/support/cluster/control_plane.h"

namespace kube::test {

// A Deployment whose pods have the label app=`name` and one container, "main". `extra` is a merge
// patch in JSON.
Json Manifest(const std::string& name, int64_t replicas, const std::string& image = "app:1",
              std::string_view extra = "{}");

// Of a Deployment, a ReplicaSet or a pod.
std::string ImageOf(const Json& object);

// Whether a pod may still run a container. Terminating pods do.
bool IsLive(const Json& pod);

// Null if the object has no condition of that type.
const Json& ConditionOf(const Json& object, std::string_view type);

// Whether its current generation is rolled out and available in full.
bool IsComplete(const Json& deployment);

// The requested replicas by image, without zeros.
using Sizes = std::map<std::string, int64_t>;
Sizes SizesOf(const std::vector<Json>& replica_sets);

// A new namespace, and what its users do and see there. A `name` is that of a Deployment made from
// Manifest(). The Await methods throw, with the state of things, when patience runs out.
class Tenant {
 public:
  Tenant(const ControlPlane& plane, std::string ns);

  const std::string& ns() const { return ns_; }

  void Create(const std::string& name, int64_t replicas, const std::string& image = "app:1",
              std::string_view extra = "{}") const;
  void Edit(const std::string& name, std::string_view merge_patch) const;
  void SetImage(const std::string& name, const std::string& image,
                std::string_view extra = "{}") const;
  void Scale(const std::string& name, int64_t replicas) const;

  // Removes every Deployment, ReplicaSet and pod, as no garbage collector runs.
  void Clear() const;

  // Returns the output. Throws if kubectl fails.
  std::string Kubectl(std::vector<std::string> arguments) const;

  Json Deployment(const std::string& name) const;
  std::vector<Json> ReplicaSets(const std::string& name) const;
  std::vector<Json> Pods(const std::string& name) const;
  Sizes ActiveSizes(const std::string& name) const;

  // Empty without such a condition.
  std::string Reason(const std::string& name, std::string_view condition_type) const;

  // Each as "Reason: message", and as often as it was recorded.
  std::vector<std::string> Events(const std::string& name, std::string_view containing) const;

  void AwaitObserved(const std::string& name) const;
  void AwaitComplete(const std::string& name) const;
  void AwaitSizes(const std::string& name, const Sizes& sizes) const;
  void AwaitEvent(const std::string& name, const std::string& containing) const;
  // Returns the condition's message.
  std::string AwaitReason(const std::string& name, std::string_view condition_type,
                          const std::string& reason) const;

 private:
  void AwaitState(const std::string& name, const std::string& what,
                  const std::function<bool()>& reached) const;

  const ControlPlane& plane_;
  std::string ns_;
};

}  // namespace kube::test

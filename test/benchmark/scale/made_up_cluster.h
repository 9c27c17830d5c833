#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "test/benchmark/objects/service.h"

namespace deployment_controller::bench {

enum class Kind { kDeployment, kReplicaSet, kPod, kNamespace, kConfigMap };

// A settled cluster that takes no memory, because each object follows from its index.
//
// Time goes in epochs, counted from 0. From one to the next, every fifth Deployment has all its
// pods replaced, and it and its ReplicaSets get new versions. So does every fifth pod of a Job.
struct MadeUpCluster {
  int Count(Kind kind) const;
  std::string Object(Kind kind, int index, int epoch) const;
  static int64_t VersionOfEpoch(int epoch) { return (epoch + 1) * int64_t{100'000'000}; }

  // As it is after a write that changed nothing which the controller acts on.
  std::string TouchedDeployment(int index, int64_t version) const;

  int deployments = 0;
  int deployments_per_namespace = 50;
  // ReplicaSets in the first namespace that are no Deployment's. Every other one is an orphan, and
  // all have one of the two labels in each Deployment's selector.
  int strangers = 0;
  // Pods that no ReplicaSet owns, spread over the namespaces. They come last in a list.
  int job_pods = 0;
  // If set, every Deployment has been in the hold of a canary step since then.
  std::optional<std::chrono::sys_seconds> held_since;
  // How every Deployment uses its three ConfigMaps.
  Settings::Use settings = Settings::Use::kNone;
  // ConfigMaps that no pod names, spread over the namespaces. They come last in a list.
  int unused_config_maps = 0;
  size_t bytes_of_each_unused = 0;

  // Whether the daemon has a reason to watch ConfigMaps.
  bool ReleasesConfig() const { return Settings{.use = settings}.HasCopies(); }
  Service ServiceAt(int index) const;
  std::string ConfigMapAt(int index) const;
};

}  // namespace deployment_controller::bench

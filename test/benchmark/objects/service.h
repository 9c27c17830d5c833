#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "test/benchmark/objects/settings.h"

namespace deployment_controller::bench {

// What an apiserver adds to an object when it stores it. Leave the version at 0 for an object that
// will be sent to a real apiserver.
struct Stored {
  std::string uid;
  int64_t version = 0;
};

// A Deployment of production size whose last rollout is long over or in a hold, and what belongs
// to it. Each object is protobuf without an envelope, status included, and gives no controller a
// reason to write.
struct Service {
  static constexpr int kRevisions = 5;
  static constexpr int kReplicas = 10;

  // The names of services sort in the order of `number`.
  Service(std::string in_namespace, int number);

  std::string Deployment(const Stored& stored = {}) const;

  // Revisions count from 1. An empty `owner_uid` makes an orphan.
  std::string ReplicaSet(int revision, std::string_view owner_uid, const Stored& stored = {}) const;
  std::string ReplicaSetName(int revision) const;

  // Changing `status_message` makes a pod update that gives no controller any work.
  std::string Pod(int number, std::string_view owner_uid, const Stored& stored = {},
                  std::string_view status_message = {}) const;
  std::string PodName(int number) const;
  int RevisionOfPod(int number) const;

  // Two objects beside the Deployment: its Namespace, and a pod that a Job owns.
  std::string Namespace(const Stored& stored) const;
  std::string JobPod(int number, const Stored& stored) const;

  // The Deployment's own ConfigMaps come first, and then their copies. `replica_sets` has the UID
  // of each revision.
  static int ConfigMapCount(Settings::Use use);
  std::string ConfigMap(int number, const std::vector<std::string>& replica_sets,
                        const Stored& stored) const;
  // A ConfigMap that no pod names.
  std::string UnusedConfigMap(int number, size_t bytes, const Stored& stored) const;

  std::string ns;
  std::string name;
  // If set, the last revision is a canary with one pod, whose hold of a day began then. The
  // revision before it has the other pods. Otherwise the last revision has them all.
  std::optional<std::chrono::sys_seconds> held_since;
  Settings::Use settings = Settings::Use::kNone;
};

// A UUID that differs for each `serial`.
std::string UidOf(uint64_t serial);

}  // namespace deployment_controller::bench

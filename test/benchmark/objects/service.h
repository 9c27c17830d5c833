#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace deployment_controller::bench {

// What an apiserver adds to an object when it stores it. Leave the version at 0 for an object that
// will be sent to a real apiserver.
struct Stored {
  std::string uid;
  int64_t version = 0;
};

// A Deployment of production size whose last rollout is long over, and what belongs to it. Each
// object is protobuf without an envelope, status included, and gives no controller a reason to
// write.
struct Service {
  static constexpr int kRevisions = 5;
  static constexpr int kReplicas = 10;

  // The names of services sort in the order of `number`.
  Service(std::string in_namespace, int number);

  std::string Deployment(const Stored& stored = {}) const;

  // Revisions count from 1, and only the last has pods. An empty `owner_uid` makes an orphan.
  std::string ReplicaSet(int revision, std::string_view owner_uid, const Stored& stored = {}) const;
  std::string ReplicaSetName(int revision) const;

  // Changing `status_message` makes a pod update that gives no controller any work.
  std::string Pod(int number, std::string_view owner_uid, const Stored& stored = {},
                  std::string_view status_message = {}) const;
  std::string PodName(int number) const;

  std::string ns;
  std::string name;
};

// A UUID that differs for each `serial`.
std::string UidOf(uint64_t serial);

}  // namespace deployment_controller::bench

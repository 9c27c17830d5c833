#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "apps/meta.h"
#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/util/result.h"

namespace deployment_controller::apps {

// The gravest thing that a pod's status shows.
struct Trouble {
  // The gravest first.
  enum class Kind {
    kImagePull,
    kInvalidImageName,
    kContainerConfig,
    kCrash,
    kUnschedulable,
    kUnready
  };

  Kind kind = Kind::kImagePull;
  std::string container;
  std::string detail;
  // For a crash: the kubelet waits before the next attempt. Without it, the container has crashed
  // before and is being tried again.
  bool backing_off = false;
  // For a container that runs after a crash: when it has clearly outlived its last run.
  Timestamp proven_at;
  bool container_ready = false;

  bool operator==(const Trouble&) const = default;
};

// What the controller reads of a pod.
struct Pod {
  static constexpr kube::api::Resource kResource{"", "v1", "pods", "Pod",
                                                 kube::api::Encoding::kProtobuf};
  static kube::Result<Pod> Decode(std::string_view bytes);

  // Whether all but the resourceVersion is the same, so that nobody needs to hear of the update.
  static bool Unchanged(const Pod& before, const Pod& after);

  kube::api::Identity id;
  kube::api::Uid owner;            // Empty unless a ReplicaSet controls it.
  std::string unusual_owner_name;  // Empty when the pod's own name gives it away.
  Timestamp grace_ends;            // deletionTimestamp
  Timestamp unready_since;
  bool ready = false;
  bool finished = false;  // Succeeded or Failed.
  bool undecodable = false;
  std::shared_ptr<const Trouble> trouble;  // Null for most pods.

  std::string_view OwnerName() const;
  bool terminating() const { return grace_ends != Timestamp(); }
  bool operator==(const Pod& other) const { return id == other.id && Unchanged(*this, other); }
};

}  // namespace deployment_controller::apps

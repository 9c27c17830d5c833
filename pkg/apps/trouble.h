#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "apps/meta.h"

namespace deployment_controller::apps {

// What keeps a pod from being ready, where nothing has visibly failed.
struct Unready {
  // Empty if it is not a container. Otherwise the one that blocks: an init container that runs on,
  // or a sidecar or another container that is not ready.
  std::string container;
  std::string detail;  // Text for people, such as the name of a gate.
  // The pod is on a node, and none of its containers has started. Volumes and the network fail at
  // this stage.
  bool creating = false;
  bool was_ready = false;  // It has been ready since its containers last started.

  bool operator==(const Unready&) const = default;
};

// How often a container has ended, if its last run has failed.
struct Exits {
  std::string container;
  std::string detail;  // Text for people about the last exit, such as "OOMKilled, exit code 137".
  int32_t count = 0;
  Timestamp pod_began;
  Timestamp last_began;  // The start of the last run that has ended.
  Timestamp last_ended;

  bool operator==(const Exits&) const = default;
};

// The most serious problem that a pod's status shows.
struct Trouble {
  // The most serious kind comes first.
  enum class Kind {
    kImagePull,
    kInvalidImageName,
    kContainerConfig,
    kCrash,
    kUnschedulable,
    kContainerError,  // Any other error of the kubelet's about a container.
    kFailed,          // The pod has ended as Failed, for example by an eviction.
    kUnready,         // There is nothing to say but `unready`.
  };

  // The state of a container that has crashed again after two or more restarts.
  enum class Loop {
    kNone,
    kRetrying,    // The kubelet is trying it again, and it is not ready.
    kBackingOff,  // The kubelet waits before it tries again.
  };

  Kind kind = Kind::kImagePull;
  std::string container;  // Empty if the problem is with the whole pod.
  std::string detail;     // Text for people, such as the kubelet's message or the exit code.
  // Only for a crash. True while the kubelet waits before it restarts the container. False if the
  // container has crashed before and the kubelet is trying it again.
  bool backing_off = false;
  // Only for a container that is running again after a crash. If it is still running at this time,
  // it counts as recovered.
  Timestamp recovered_at;
  // Only for kContainerError: the kubelet's reason, such as CreateContainerError.
  std::string reason;
  // Only for kContainerError: the kind that the kubelet shows between two such attempts, if any.
  std::optional<Kind> alternates_with;
  // Only for a kContainerError that has ended a run: the `detail` of the crash that the kubelet
  // shows between two such attempts.
  std::string detail_as_crash;
  // This is filled in whatever the kind, since an earlier crash of one container says nothing about
  // what holds the pod up now.
  Unready unready;
  // The worst state among all containers, whatever the kind.
  Loop loop = Loop::kNone;
  // Those of the container that has failed last, whatever the kind.
  Exits exits;

  bool operator==(const Trouble&) const = default;
};

struct PodCondition;

// These read the protobuf of a pod's spec and status, and throw wire::Malformed on bad bytes.

// Empty for a healthy pod, for one that has succeeded, and for one that nobody has reported on yet.
// `phase` and `ready` are those of `status`, which the caller has read already.
std::optional<Trouble> TroubleOf(std::string_view spec, std::string_view status,
                                 std::string_view phase, const PodCondition& ready);

// What `container` left as its termination message. That may be the end of its log, and so may hold
// a secret. It must not get into a condition, an Event or our log.
std::string TerminationMessageOf(std::string_view status, std::string_view container);

// Whether `text` has the form of a reason, such as CreateContainerError.
bool IsReason(std::string_view text);

}  // namespace deployment_controller::apps

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "apps/pod_event.h"
#include "diagnosis/stall.h"

// What the Events of one pod say about its trouble. The results point into `events`.
namespace deployment_controller::diagnosis {

// Whether it is a Warning, and more than advice that healthy pods get too.
bool MayHoldPodUp(const apps::PodEvent& event);

struct CreationFailure {
  Reason reason;  // kVolumeFailed or kSandboxFailed.
  const apps::PodEvent* event;
};

// Why none of the pod's containers has started, if a volume or the sandbox is still the reason.
std::optional<CreationFailure> CreationFailureIn(const std::vector<apps::PodEvent>& events);

// The latest failure of a probe that makes the kubelet kill `container`, or null.
const apps::PodEvent* FatalProbe(const std::vector<apps::PodEvent>& events,
                                 std::string_view container);

// The latest Warning that may explain why `container` is not ready, or null. An empty name stands
// for the whole pod.
const apps::PodEvent* LatestWarning(const std::vector<apps::PodEvent>& events,
                                    std::string_view container);

}  // namespace deployment_controller::diagnosis

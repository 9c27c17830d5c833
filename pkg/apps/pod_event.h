#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "apps/meta.h"
#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/util/result.h"

namespace deployment_controller::apps {

// An Event about a pod. Some causes, such as a volume that cannot be mounted, show nowhere else.
struct PodEvent {
  static constexpr kube::api::Resource kResource{"", "v1", "events", "Event",
                                                 kube::api::Encoding::kProtobuf};
  static kube::Result<PodEvent> Decode(std::string_view bytes);

  kube::api::Uid pod;
  std::string container;  // Empty if it is about the whole pod.
  bool warning = false;
  std::string reason;  // This and the message are printable, and cut to a bounded length.
  std::string message;
  Timestamp last_seen;
};

// The Events of one pod, in any order.
struct PodEvents {
  kube::api::Uid pod;
  std::vector<PodEvent> events;
};

}  // namespace deployment_controller::apps

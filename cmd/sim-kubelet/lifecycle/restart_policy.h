#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "container.h"
#include "members.h"

namespace deployment_controller::lifecycle {

// A container's own policy, such as a sidecar's, goes before its pod's. For the pod's, give no
// container.
inline RestartPolicy RestartPolicyOf(const nlohmann::json& pod,
                                     const nlohmann::json& container = {}) {
  std::string policy = Text(container, "restartPolicy");
  if (policy.empty()) policy = Text(Member(pod, "spec"), "restartPolicy");
  if (policy == "Never") return RestartPolicy::kNever;
  return policy == "OnFailure" ? RestartPolicy::kOnFailure : RestartPolicy::kAlways;
}

}  // namespace deployment_controller::lifecycle

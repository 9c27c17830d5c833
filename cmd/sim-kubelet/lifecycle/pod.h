#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "kube/api/timestamp.h"

namespace deployment_controller::lifecycle {

// What the node should do next about one pod.
struct Step {
  std::string status_patch;  // A strategic merge patch. Empty when the status is already right.
  bool remove = false;       // Its containers have stopped: delete it with no grace period.
  std::optional<kube::api::Timestamp> next;  // When to look again, even if nothing changes.
};

// A pure function. `pod` is a Pod as the apiserver stores it.
Step NextStep(const nlohmann::json& pod, kube::api::Timestamp now);

}  // namespace deployment_controller::lifecycle

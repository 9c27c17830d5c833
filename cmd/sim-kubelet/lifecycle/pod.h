#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "config_maps.h"
#include "kube/api/timestamp.h"

namespace deployment_controller::lifecycle {

// A Warning Event about a pod.
struct Warning {
  std::string field_path;  // Such as "spec.containers{main}". Empty for the whole pod.
  std::string reason;
  std::string message;

  bool operator==(const Warning&) const = default;
};

// What the node should do next about one pod.
struct Step {
  std::string status_patch;  // A strategic merge patch. Empty when the status is already right.
  bool remove = false;       // Its containers have stopped: delete it with no grace period.
  std::optional<kube::api::Timestamp> next;  // When to look again, even if nothing changes.
  // These go with the patch. A later step may have the same ones again.
  std::vector<Warning> warnings;
};

// A pure function. `pod` is a Pod as the apiserver stores it. `read` is called only while a
// container is about to start.
Step NextStep(const nlohmann::json& pod, const ConfigMapReader& read, kube::api::Timestamp now);

}  // namespace deployment_controller::lifecycle

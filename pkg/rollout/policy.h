#pragma once

#include <string_view>
#include <vector>

#include "apps/string_map.h"
#include "rollout/plan.h"

namespace deployment_controller::rollout {

inline constexpr std::string_view kOnFailure = "deployment-controller.io/on-failure";
inline constexpr std::string_view kPodReplacementPolicy =
    "deployment-controller.io/pod-replacement-policy";

enum class OnFailure { kNothing, kRestore, kUndo };

// What a Deployment asks for by annotation.
struct Policy {
  OnFailure on_failure = OnFailure::kNothing;
  bool count_terminating_pods = false;
};

Policy PolicyOf(const apps::StringMap& annotations);

// Whether new pods wait for old ones to end: under Recreate, or by annotation.
bool WaitsForOldPods(const apps::Deployment& deployment, const Policy& policy);

// A Warning for each unknown key or value under our prefix.
std::vector<Event> PolicyWarnings(const apps::StringMap& annotations);

}  // namespace deployment_controller::rollout

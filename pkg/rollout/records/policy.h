#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "apps/config_map.h"
#include "apps/deployment.h"
#include "apps/namespace.h"
#include "rollout/records/event.h"

// What a Deployment asks for by annotation, or inherits from its Namespace. In every function, the
// Namespace is null if it is not known.
namespace deployment_controller::rollout {

inline constexpr std::string_view kCanaryPlan = "deployment-controller.io/canary";
inline constexpr std::string_view kChecks = "deployment-controller.io/checks";
inline constexpr std::string_view kRoute = "deployment-controller.io/route";
inline constexpr std::string_view kConfig = apps::kConfigSetting;
inline constexpr std::string_view kGroup = "deployment-controller.io/group";
inline constexpr std::string_view kTesters = "deployment-controller.io/testers";
inline constexpr std::string_view kNotify = "deployment-controller.io/notify";
inline constexpr std::string_view kOnFailure = "deployment-controller.io/on-failure";
inline constexpr std::string_view kPodReplacementPolicy =
    "deployment-controller.io/pod-replacement-policy";

// Every key that a user may set. A Namespace may set all but kRoute and kGroup.
inline constexpr std::string_view kSettings[] = {kCanaryPlan, kChecks,    kRoute,
                                                 kConfig,     kGroup,     kTesters,
                                                 kNotify,     kOnFailure, kPodReplacementPolicy};

// The settings that an undo must not change. `kubectl rollout undo` takes all annotations from the
// ReplicaSet that it returns to, so every ReplicaSet has their present values.
inline constexpr std::string_view kLastingSettings[] = {kCanaryPlan, kChecks,  kRoute,  kConfig,
                                                        kGroup,      kTesters, kNotify, kOnFailure};

struct Setting {
  std::string_view value;  // It points into the Deployment or the Namespace.
  bool inherited = false;  // It comes from the Namespace.

  // Whether it is the word `none`, which turns an inherited value off.
  bool IsNone() const;
};

// It is empty if neither object sets the key.
std::optional<Setting> SettingOf(std::string_view key, const apps::Deployment& deployment,
                                 const apps::Namespace* ns);

enum class OnFailure { kNothing, kRestore, kUndo };

struct Policy {
  OnFailure on_failure = OnFailure::kNothing;
  bool count_terminating_pods = false;
  // These are empty if they are not set, or are `none`.
  std::optional<Setting> plan;
  std::optional<Setting> checks;
  std::optional<Setting> route;
  std::optional<Setting> config;
  std::optional<Setting> group;
  std::optional<Setting> testers;
  std::optional<Setting> notify;
  // False where another controller runs the rollout. No plan applies there, not even one that has
  // already begun.
  bool follows_plans = true;
};

Policy PolicyOf(const apps::Deployment& deployment, const apps::Namespace* ns);

// The name of the Deployment's group. It is empty if it has none, or if the name is not valid.
std::string GroupOf(const apps::Deployment& deployment);
bool IsGroupName(std::string_view name);

// Whether new pods wait for old ones to end: under Recreate, or by annotation.
bool WaitsForOldPods(const apps::Deployment& deployment, const Policy& policy);

// A Warning for each key or value under our prefix that has no effect where it stands.
std::vector<Event> PolicyWarnings(const apps::Deployment& deployment, const apps::Namespace* ns);

}  // namespace deployment_controller::rollout

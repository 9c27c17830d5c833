#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "apps/deployment.h"
#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"

// Why a Deployment is stuck, and the Stalled condition that says so.
namespace deployment_controller::diagnosis {

// If several apply to one revision, the first is reported.
enum class Reason {
  kWriteRefused,
  kConfigMissing,
  kConfigUnreadable,
  kConfigChanging,
  kInvalidPlan,
  kFailedCreate,
  kImagePullBackOff,
  kInvalidImageName,
  kCreateContainerConfigError,
  kCrashLoopBackOff,
  kUnschedulable,
  kContainerError,
  kPodsFailing,
  kVolumeFailed,
  kSandboxFailed,
  kPodsTerminating,
  kNotReady,
  kRouteNotAccepted,
  kStableBeyondLimit,
  kGroupBlocked,
};

// As conditions, Events and metrics spell the reasons, in the same order.
inline constexpr std::string_view kReasonNames[] = {rollout::kStalledByWrite,
                                                    "ConfigMissing",
                                                    "ConfigUnreadable",
                                                    "ConfigChanging",
                                                    "InvalidPlan",
                                                    "FailedCreate",
                                                    "ImagePullBackOff",
                                                    "InvalidImageName",
                                                    "CreateContainerConfigError",
                                                    rollout::kStalledByCrashLoop,
                                                    "Unschedulable",
                                                    "CreateContainerError",
                                                    "PodsFailing",
                                                    "VolumeFailed",
                                                    "SandboxFailed",
                                                    rollout::kStalledByTermination,
                                                    "NotReady",
                                                    "RouteNotAccepted",
                                                    "StableBeyondLimit",
                                                    "GroupBlocked"};

struct Stall {
  Reason reason = Reason::kNotReady;
  std::string message;
  // For kImagePullBackOff, what the message quotes.
  std::optional<rollout::PullError> pull_error;
  // For kContainerError, the kubelet's own reason, such as RunContainerError.
  std::string kubelet_reason;

  // The reason of the condition.
  std::string ReasonName() const;

  bool operator==(const Stall&) const = default;
};

// What the Deployment's Stalled condition says, if it has one.
std::optional<Stall> StoredStall(const apps::Deployment& deployment);

// Sets the Stalled condition, or removes it if there is no stall.
void RecordStall(const std::optional<Stall>& stall, apps::Timestamp now,
                 apps::Conditions& conditions);

}  // namespace deployment_controller::diagnosis

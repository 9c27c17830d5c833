#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "apps/deployment.h"
#include "rollout/stored_sentences.h"

// Why a Deployment is stuck, and the Stalled condition that says so.
namespace deployment_controller::diagnosis {

// If several apply, the first is reported.
enum class Reason {
  kWriteRefused,
  kFailedCreate,
  kImagePullBackOff,
  kInvalidImageName,
  kCreateContainerConfigError,
  kCrashLoopBackOff,
  kUnschedulable,
  kPodsTerminating,
  kNotReady,
};

// As conditions, Events and metrics spell the reasons, in the same order.
inline constexpr std::string_view kReasonNames[] = {"WriteRefused",
                                                    "FailedCreate",
                                                    "ImagePullBackOff",
                                                    "InvalidImageName",
                                                    "CreateContainerConfigError",
                                                    "CrashLoopBackOff",
                                                    "Unschedulable",
                                                    "PodsTerminating",
                                                    "NotReady"};

constexpr std::string_view ToString(Reason reason) {
  return kReasonNames[static_cast<size_t>(reason)];
}

struct Stall {
  Reason reason = Reason::kNotReady;
  std::string message;
  // What the message quotes, if the reason is kImagePullBackOff.
  std::optional<rollout::PullError> pull_error;

  bool operator==(const Stall&) const = default;
};

// What the Deployment's Stalled condition says. It is empty for a reason that we do not know.
std::optional<Stall> StoredStall(const apps::Deployment& deployment);

// Sets the Stalled condition, or removes it if there is no stall.
void RecordStall(const std::optional<Stall>& stall, apps::Timestamp now,
                 apps::Conditions& conditions);

}  // namespace deployment_controller::diagnosis

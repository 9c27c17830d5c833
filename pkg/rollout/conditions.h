#pragma once

#include <string>
#include <string_view>

#include "apps/meta.h"

namespace deployment_controller::rollout {

inline constexpr std::string_view kAvailable = "Available";
inline constexpr std::string_view kProgressing = "Progressing";
inline constexpr std::string_view kReplicaFailure = "ReplicaFailure";
inline constexpr std::string_view kStalled = "deployment-controller.io/Stalled";
inline constexpr std::string_view kLastGoodRevision = "deployment-controller.io/LastGoodRevision";

// The reasons of kProgressing.
inline constexpr std::string_view kNewReplicaSetCreated = "NewReplicaSetCreated";
inline constexpr std::string_view kFoundNewReplicaSet = "FoundNewReplicaSet";
inline constexpr std::string_view kReplicaSetUpdated = "ReplicaSetUpdated";
inline constexpr std::string_view kNewReplicaSetAvailable = "NewReplicaSetAvailable";
inline constexpr std::string_view kTimedOut = "ProgressDeadlineExceeded";
inline constexpr std::string_view kReplicaSetCreateError = "ReplicaSetCreateError";
inline constexpr std::string_view kPaused = "DeploymentPaused";
inline constexpr std::string_view kResumed = "DeploymentResumed";

apps::Condition MakeCondition(std::string_view type, std::string_view status,
                              std::string_view reason, std::string message, apps::Timestamp now);

// Moves it to the end with the new message and update time, whatever was there. The transition
// time stays while the status does.
void RenewCondition(apps::Conditions& conditions, apps::Condition condition);

// Kubernetes' rule: does nothing, even to the message, unless the status or the reason changes.
void SetCondition(apps::Conditions& conditions, apps::Condition condition);

// The rule for our own conditions: a new message counts too.
void KeepConditionCurrent(apps::Conditions& conditions, apps::Condition condition);

void RemoveCondition(apps::Conditions& conditions, std::string_view type);

// The ReplicaSet that the message speaks of. Empty if there is none. Messages of kProgressing and
// kLastGoodRevision are so stored state: the first thing that they quote must stay that name.
std::string_view NamedReplicaSet(const apps::Condition& condition);

}  // namespace deployment_controller::rollout

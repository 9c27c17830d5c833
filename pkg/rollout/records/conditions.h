#pragma once

#include <string>
#include <string_view>

#include "apps/deployment.h"
#include "apps/meta.h"

namespace deployment_controller::rollout {

inline constexpr std::string_view kAvailable = "Available";
inline constexpr std::string_view kProgressing = "Progressing";
inline constexpr std::string_view kReplicaFailure = "ReplicaFailure";
inline constexpr std::string_view kStalled = "deployment-controller.io/Stalled";
inline constexpr std::string_view kLastGoodRevision = "deployment-controller.io/LastGoodRevision";
inline constexpr std::string_view kPreviousGoodRevision =
    "deployment-controller.io/PreviousGoodRevision";
inline constexpr std::string_view kLastFailure = "deployment-controller.io/LastFailure";
inline constexpr std::string_view kCanary = "deployment-controller.io/Canary";

// The reasons of kProgressing.
inline constexpr std::string_view kNewReplicaSetCreated = "NewReplicaSetCreated";
inline constexpr std::string_view kFoundNewReplicaSet = "FoundNewReplicaSet";
inline constexpr std::string_view kReplicaSetUpdated = "ReplicaSetUpdated";
inline constexpr std::string_view kNewReplicaSetAvailable = "NewReplicaSetAvailable";
inline constexpr std::string_view kTimedOut = "ProgressDeadlineExceeded";
inline constexpr std::string_view kReplicaSetCreateError = "ReplicaSetCreateError";
inline constexpr std::string_view kDeploymentPaused = "DeploymentPaused";
inline constexpr std::string_view kDeploymentResumed = "DeploymentResumed";

// The reasons of kStalled that the planner reads. diagnosis/stall.h has them all.
inline constexpr std::string_view kStalledByWrite = "WriteRefused";
inline constexpr std::string_view kStalledByCrashLoop = "CrashLoopBackOff";
inline constexpr std::string_view kStalledByTermination = "PodsTerminating";

apps::Condition MakeCondition(std::string_view type, std::string_view status,
                              std::string_view reason, std::string message, apps::Timestamp now);

// The condition kAvailable.
apps::Condition Availability(bool enough, apps::Timestamp now);

// Replaces the condition of the same type, and puts the new one at the end of the list. The
// transition time is kept unless the status changes.
void RenewCondition(apps::Conditions& conditions, apps::Condition condition);

// As RenewCondition, but only if the status or the reason changes. This is Kubernetes' rule, and it
// leaves an outdated message in place.
void SetCondition(apps::Conditions& conditions, apps::Condition condition);

// As SetCondition, but a new message also counts as a change. Our own conditions use this.
void KeepConditionCurrent(apps::Conditions& conditions, apps::Condition condition);

void RemoveCondition(apps::Conditions& conditions, std::string_view type);

// Null if the Deployment has no such condition.
const apps::Condition* StoredProgressing(const apps::Deployment& deployment);

// Whether the status says that the template's ReplicaSet could not be created.
bool CreateIsRefused(const apps::Deployment& deployment);

}  // namespace deployment_controller::rollout

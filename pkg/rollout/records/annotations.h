#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "apps/replica_set.h"
#include "apps/string_map.h"

namespace deployment_controller::rollout {

inline constexpr std::string_view kRevision = "deployment.kubernetes.io/revision";
inline constexpr std::string_view kRevisionHistory = "deployment.kubernetes.io/revision-history";
inline constexpr std::string_view kDesiredReplicas = "deployment.kubernetes.io/desired-replicas";
inline constexpr std::string_view kMaxReplicas = "deployment.kubernetes.io/max-replicas";
inline constexpr std::string_view kRollbackTo = "deprecated.deployment.rollback.to";

inline constexpr std::string_view kSubmittedTemplate =
    "deployment-controller.io/submitted-template";
inline constexpr std::string_view kStoredTemplate = "deployment-controller.io/stored-template";
// Its value is "last" or "previous". See good_revisions.h.
inline constexpr std::string_view kGoodRevision = "deployment-controller.io/good-revision";
// The revision under which the ReplicaSet had pods before it was scaled to 0.
inline constexpr std::string_view kStartedRevision = "deployment-controller.io/started-revision";
// See canary_record.h and canary_command.h.
inline constexpr std::string_view kCanaryState = "deployment-controller.io/canary-state";
inline constexpr std::string_view kCanaryCommand = "deployment-controller.io/canary-command";
// The latest results of the checks, for `explain`.
inline constexpr std::string_view kCanaryChecks = "deployment-controller.io/canary-checks";
// See history_entry.h.
inline constexpr std::string_view kHistory = "deployment-controller.io/history";
// On the Deployment. An edit of a ConfigMap raises no generation, so this says which copies the
// status is about. It is kAwaitedConfig while the template has to wait for its ConfigMaps.
inline constexpr std::string_view kObservedConfig = "deployment-controller.io/observed-config";
inline constexpr std::string_view kAwaitedConfig = "pending";
// Format version 2 marked a released revision with this. It is only read.
inline constexpr std::string_view kCanaryProven = "deployment-controller.io/canary-proven";

// Whether `key` is one of those under our prefix, which are our own records.
bool IsOwnRecord(std::string_view key);

// Their values begin with the ReplicaSet's name and a slash. `kubectl rollout undo` and the
// built-in controller copy annotations to other objects, and the name keeps them from counting
// there.
std::string OwnAnnotationValue(std::string_view replica_set, std::string_view value);
std::string_view OwnAnnotation(const apps::ReplicaSet& replica_set, std::string_view key);

// Empty unless the whole text is a decimal number, with or without a sign.
std::optional<int64_t> ParseInteger(std::string_view text);

// The revision annotation. It is 0 if the annotation is missing, and empty if it is no number.
std::optional<int64_t> RevisionOf(const apps::ReplicaSet& replica_set);

// The value of kDesiredReplicas or kMaxReplicas, if it is a valid count.
std::optional<int64_t> ReplicaAnnotation(const apps::ReplicaSet& replica_set, std::string_view key);

// Those of `annotations` that are copied from a Deployment to its ReplicaSet, and back by a
// rollback.
apps::StringMap Copyable(const apps::StringMap& annotations);

// The annotations that raise a ReplicaSet to `revision`, and add its previous revision to its
// history. There are none if its revision is already that high.
apps::StringMap RaiseRevision(const apps::ReplicaSet& replica_set, int64_t revision);

}  // namespace deployment_controller::rollout

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "apps/replica_set.h"
#include "apps/string_map.h"

namespace deployment_controller::rollout {

inline constexpr std::string_view kRevision = "deployment.kubernetes.io/revision";
inline constexpr std::string_view kRevisionHistory = "deployment.kubernetes.io/revision-history";
inline constexpr std::string_view kDesiredReplicas = "deployment.kubernetes.io/desired-replicas";
inline constexpr std::string_view kMaxReplicas = "deployment.kubernetes.io/max-replicas";
inline constexpr std::string_view kRollbackTo = "deprecated.deployment.rollback.to";

inline constexpr std::string_view kOwnPrefix = "deployment-controller.io/";
inline constexpr std::string_view kSubmittedTemplate =
    "deployment-controller.io/submitted-template";
inline constexpr std::string_view kStoredTemplate = "deployment-controller.io/stored-template";

// A signed decimal, and nothing else.
std::optional<int64_t> ParseInteger(std::string_view text);

// 0 if it has none, and empty if it cannot be parsed.
std::optional<int64_t> RevisionOf(const apps::ReplicaSet& replica_set);

// The value of kDesiredReplicas or kMaxReplicas, if it is a valid count.
std::optional<int64_t> ReplicaAnnotation(const apps::ReplicaSet& replica_set, std::string_view key);

// The annotations that travel between a Deployment and its ReplicaSets.
apps::StringMap Copyable(const apps::StringMap& annotations);

// What to set to raise a ReplicaSet's revision, its history included. Empty if it is high enough.
apps::StringMap RaiseRevision(const apps::ReplicaSet& replica_set, int64_t revision);

}  // namespace deployment_controller::rollout

#pragma once

#include <optional>
#include <string>

#include "rollout/model/goal.h"
#include "rollout/model/rollout.h"

namespace deployment_controller::rollout {

// What one write to the status subresource carries.
struct StatusUpdate {
  apps::DeploymentStatus status;
  std::optional<std::string> revision;        // The Deployment's annotation, if it must change.
  std::optional<apps::Timestamp> recheck_at;  // When time alone will change the status.
  bool has_fleeting_renewal = false;  // No later pass would renew the deadline in its place.
  // kObservedConfig, if it must change. An empty text removes it.
  std::optional<std::string> observed_config;
  // The fence's mark, if it must change. An empty text lifts it.
  std::optional<std::string> mark;
};

// The status as Kubernetes defines it. Conditions of other types are kept.
StatusUpdate ComputeStatus(const Rollout& rollout, const Goal& goal, apps::Timestamp now);

enum class StatusChange {
  kNone,
  kCountsOnly,  // No client waits for such a change, so it may be written with the next.
  kSignificant,
};

StatusChange CompareWithStored(const StatusUpdate& update, const apps::Deployment& deployment);

}  // namespace deployment_controller::rollout

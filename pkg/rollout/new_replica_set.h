#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rollout/plan.h"
#include "rollout/rollout.h"

// Naming, creating and refreshing the ReplicaSet of the present template.
namespace deployment_controller::rollout {

// The value of the pod-template-hash label.
std::string TemplateHash(const apps::TemplateDigest& digest,
                         std::optional<int32_t> collision_count);

std::string ReplicaSetName(std::string_view deployment, std::string_view hash);

// Whether the selector would reject the hash label of a ReplicaSet that is yet to be created.
bool SelectorPinsHash(const Rollout& rollout);

// Creates it under the first free name, or first reads who holds a name that turned out taken.
Step CreateCurrent(const Rollout& rollout, int64_t size, std::string_view reason);

// Gives an existing one the highest revision, and the Deployment's annotations and minReadySeconds.
Steps RefreshCurrent(const Rollout& rollout);

}  // namespace deployment_controller::rollout

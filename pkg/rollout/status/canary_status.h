#pragma once

#include <optional>
#include <string>

#include "apps/meta.h"
#include "rollout/model/rollout.h"
#include "rollout/records/canary_condition.h"

// The condition deployment-controller.io/Canary.
namespace deployment_controller::rollout {

// It is empty if no plan applies.
std::optional<CanaryState> CanaryStateOf(const Rollout& rollout);

// Sets or removes the condition. `abort_message` counts only for a plan that is aborted. If a
// new message has to wait, it returns when that is due.
std::optional<apps::Timestamp> RecordCanaryState(const Rollout& rollout,
                                                 const std::string& abort_message,
                                                 apps::Timestamp now, apps::Conditions& conditions);

}  // namespace deployment_controller::rollout

#pragma once

#include <chrono>
#include <optional>
#include "kube/util/clock.h"
#include "rollout/model/snapshot.h"

namespace deployment_controller::rollout {

// Tools write a ConfigMap and its Deployment one after the other. A revision starts once neither
// has changed for this long.
inline constexpr std::chrono::seconds kConfigSettlingTime(2);

// The stage that turns the Deployment's template into the one that is rolled out. It reads
// `config.applied` and `config.sources`, and sets `deployment` and the rest of `config`. The
// planner then treats the result like any other template. It is the first of these that applies:
//
//  1. The latest revision's. That is so for as long as nothing proves a change, so a ConfigMap that
//     is deleted, or cannot be read, restarts no pod.
//  2. One that no ReplicaSet has, while a ConfigMap is missing or unreadable, or has only just
//     changed. The Deployment then stands still, as in a pause.
//  3. The template with a copy of each ConfigMap's present content.
//
// If the stored status is about other copies, the result has its generation as not yet observed.
// `now` is empty for `explain` and the commands, which do not wait for changes to settle.
void RollOutConfig(Snapshot& snapshot, std::optional<kube::SteadyTime> now);

}  // namespace deployment_controller::rollout

#pragma once

#include <vector>
#include "explain/explanation.h"
#include "explain/layout.h"
#include "rollout/model/rollout.h"

namespace deployment_controller::explain {

// It is empty at rest, and unless the snapshot has the digests of the ConfigMaps' values.
std::vector<ConfigChange> ConfigChangesOf(const rollout::Rollout& rollout);

// A row for each ConfigMap.
std::vector<Row> ConfigRows(const std::vector<ConfigChange>& changes);

}  // namespace deployment_controller::explain

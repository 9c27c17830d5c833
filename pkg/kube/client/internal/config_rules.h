#pragma once

#include "kube/client/config.h"

namespace kube::client::internal {

// Refuses settings that are incomplete or contradict each other. Reads no file.
Result<void> CheckConfig(const Config& config);

}  // namespace kube::client::internal

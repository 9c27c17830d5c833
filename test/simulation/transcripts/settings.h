#pragma once

#include <string_view>

#include "kube/util/result.h"
#include "test/simulation/model/records.h"

namespace deployment_controller::simulation {

// The Deployment shop/web with Kubernetes' defaults, one replica and the image v1.
DeploymentRecord DefaultDeployment();

// Applies one word of a script, such as "replicas=3" or "maxSurge=25%", to the Deployment.
kube::Result<void> ApplySetting(std::string_view word, DeploymentRecord& deployment);

}  // namespace deployment_controller::simulation

#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "kube/util/result.h"
#include "traffic/ports.h"

namespace deployment_controller::traffic {

// The name of a ReplicaSet, and the ports of its template.
kube::Result<std::pair<std::string, VersionPorts>> PortsOfReplicaSet(std::string_view text);

}  // namespace deployment_controller::traffic

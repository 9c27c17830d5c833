#pragma once

#include <string>
#include <string_view>

#include "test/benchmark/objects/message.h"

// The bulk of every object: two containers with probes, settings, resources and volumes. The field
// numbers are those of core/v1.
namespace deployment_controller::bench {

inline constexpr std::string_view kMainContainer = "server";

std::string ImageOfRevision(int revision);

Message PodSpec(int revision);

// Of a pod that has been ready since `started`, a Time. `message` is read by no controller.
Message RunningStatus(int revision, const Message& started, std::string_view message);

// What managedFields says of each of the two, as JSON.
const std::string& PodSpecFields();
const std::string& RunningStatusFields();

}  // namespace deployment_controller::bench

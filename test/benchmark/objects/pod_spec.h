#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "test/benchmark/objects/message.h"

// The spec and status of a realistic pod: two containers with probes, settings, resources and
// volumes. They make up most of the bytes of every object in the benchmarks.
namespace deployment_controller::bench {

inline constexpr std::string_view kMainContainer = "server";

std::string ImageOfRevision(int revision);

// It has a volume for each of `config_maps`.
Message PodSpec(int revision, const std::vector<std::string>& config_maps = {});

// The same spec with a node's name, as a pod has it once it is scheduled.
Message ScheduledPodSpec(int revision);

// The status of a pod that has been ready since `started`, which is a Time. `message` becomes
// status.message.
Message RunningStatus(int revision, const Message& started, std::string_view message);

// The JSON with which managedFields lists the fields of that spec, and of that status.
const std::string& PodSpecFields();
const std::string& RunningStatusFields();

}  // namespace deployment_controller::bench

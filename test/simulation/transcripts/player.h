#pragma once

#include <string>
#include <string_view>

#include "kube/util/result.h"

namespace deployment_controller::simulation {

// Plays a script to the real controller in the model cluster, and returns its transcript.
//
// A line that starts with "#" is a comment, and one that starts with ">" is a command. Both are
// copied to the transcript. All other lines are ignored, so a transcript is also its own script.
// docs/maintainers/simulation.md lists the commands. Fails on a bad command, or if the referee
// objects.
kube::Result<std::string> PlayScript(std::string_view script);

}  // namespace deployment_controller::simulation

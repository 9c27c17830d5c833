#pragma once

#include <string>

#include "kube/util/result.h"

namespace deployment_controller::settings {

// Returns the one line of the file, without a byte order mark and the white space around it.
// Secrets rotate, so read the file for each use. An error names the path, and never the content.
kube::Result<std::string> ReadSecretFile(const std::string& path);

}  // namespace deployment_controller::settings

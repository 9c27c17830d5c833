#pragma once

#include <string>
#include <vector>

#include "kube/client/config.h"

namespace kube::client::internal {

struct KubeconfigFile {
  std::string path;
  std::string content;
};

// Merges `files`, the first winning, and reads the chosen context. Touches no file.
// Files that define nothing give kNotFound, as missing ones would.
Result<Config> ParseKubeconfig(const std::vector<KubeconfigFile>& files,
                               const ConfigOverrides& overrides);

}  // namespace kube::client::internal

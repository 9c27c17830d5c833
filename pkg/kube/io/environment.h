#pragma once

#include <cstdlib>
#include <string>

namespace kube::io {

// Returns an empty string if the variable is not set.
inline std::string EnvironmentVariable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

}  // namespace kube::io

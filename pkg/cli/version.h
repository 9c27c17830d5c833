#pragma once

#include <string>

namespace deployment_controller::cli {

inline constexpr char kProgram[] = "deployment-controller";

// Such as "0.1.0".
std::string Version();

// The HTTP library of this build: "curl" or "cpprest".
std::string Transport();

// The apiserver uses the part before the slash as the field manager of our writes.
std::string UserAgent();

}  // namespace deployment_controller::cli

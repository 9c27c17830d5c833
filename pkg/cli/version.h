#pragma once

#include <string>

namespace deployment_controller::cli {

inline constexpr char kProgram[] = "deployment-controller";

// Such as "0.1.0".
std::string Version();

// The HTTP library of this build: "curl" or "cpprest".
std::string Transport();

// The apiserver takes the field manager from it.
std::string UserAgent();

}  // namespace deployment_controller::cli

#pragma once

#include <string>

namespace deployment_controller::cli {

inline constexpr char kProgram[] = "deployment-controller";
inline constexpr char kPluginProgram[] = "kubectl-deploy";

// Such as "0.1.0".
std::string Version();

// The HTTP library of this build: "curl" or "cpprest".
std::string Transport();

// The apiserver uses the part before the slash as the field manager of our writes.
std::string UserAgent();

// The same for the commands about Deployments, in either program. A person's write must not pass
// for the daemon's.
std::string UserAgentOfPeople();

// What `version` prints for the program of that name.
std::string VersionLine(const char* program);

}  // namespace deployment_controller::cli

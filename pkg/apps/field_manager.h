#pragma once

#include <string_view>

namespace deployment_controller::apps {

// The name under which the apiserver records our writes. It tells our work from another Deployment
// controller's, also between releases.
inline constexpr std::string_view kFieldManager = "deployment-controller";

}  // namespace deployment_controller::apps

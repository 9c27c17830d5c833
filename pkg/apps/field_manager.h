#pragma once

#include <string_view>

namespace deployment_controller::apps {

// The apiserver records our writes under this name in managedFields. The daemon uses it to tell its
// own writes from those of another Deployment controller, so every release must keep the same name.
inline constexpr std::string_view kFieldManager = "deployment-controller";

}  // namespace deployment_controller::apps

#pragma once

#include <string_view>

namespace deployment_controller {

// How much the daemon may write.
enum class Mode {
  kManage,   // Everything: it is the cluster's Deployment controller.
  kObserve,  // Its own conditions, Events, its Lease and `undo`, beside the built-in controller.
  kShadow,   // Nothing.
};

// As --mode spells it.
std::string_view ToString(Mode mode);

}  // namespace deployment_controller

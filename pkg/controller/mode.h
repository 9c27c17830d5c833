#pragma once

#include <string_view>

namespace kube::controller {

// How much the daemon may write.
enum class Mode {
  kManage,   // Everything: it is the cluster's Deployment controller.
  kObserve,  // Its own conditions, Events, its Lease and `undo`, beside the built-in controller.
  kShadow,   // Nothing.
};

// As --mode spells it.
constexpr std::string_view ToString(Mode mode) {
  switch (mode) {
    case Mode::kManage:
      return "manage";
    case Mode::kObserve:
      return "observe";
    case Mode::kShadow:
      return "shadow";
  }
  return "";
}

}  // namespace kube::controller

#include "mode/mode.h"

namespace deployment_controller {

std::string_view ToString(Mode mode) {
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

}  // namespace deployment_controller

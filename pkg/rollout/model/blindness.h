#pragma once

#include <string>

namespace deployment_controller::rollout {

// Why nothing is known of some objects, such as a Deployment's ConfigMaps. At most one field is
// set, and none if the objects are known.
struct Blindness {
  std::string problem;  // Why they cannot be read.
  // Nothing is wrong, so there is no reason for a stall: the first list is under way, or nobody has
  // looked.
  bool is_unknown = false;

  explicit operator bool() const { return is_unknown || !problem.empty(); }
};

}  // namespace deployment_controller::rollout

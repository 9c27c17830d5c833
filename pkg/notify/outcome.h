#pragma once

#include <string>
#include <string_view>

#include "kube/util/clock.h"

namespace deployment_controller::notify {

// What has become of one request.
struct Outcome {
  enum class Kind {
    kTaken,
    kRejected,  // The sink will never take this message, but may take others.
    kFailed,    // The same message may succeed later.
  };
  // As metrics spell the kinds, in the same order.
  static constexpr std::string_view kKindNames[] = {"ok", "rejected", "failed"};

  Kind kind = Kind::kTaken;
  std::string problem;  // For the log. It has no part of the URL or of the reply's body.
  kube::Duration retry_after{0};
};

}  // namespace deployment_controller::notify

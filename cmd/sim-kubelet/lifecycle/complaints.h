#pragma once

#include <optional>
#include <string_view>

#include "container.h"

namespace deployment_controller::lifecycle {

// What a kubelet with containerd says about a fault.
struct Complaint {
  std::string_view reason;  // Of the Warning Event.
  std::string_view message;
};

// Empty for a fault about which the kubelet has nothing to say but the container's state.
std::optional<Complaint> ComplaintAbout(Fault fault);

}  // namespace deployment_controller::lifecycle

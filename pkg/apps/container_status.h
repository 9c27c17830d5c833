#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "apps/meta.h"

// The parts of a pod's status, as views into its protobuf. They are for this package's source files
// only. The functions throw wire::Malformed on bad bytes.
namespace deployment_controller::apps {

// How one run of a container ended.
struct Termination {
  int32_t exit_code = 0;
  std::string_view reason;
  std::string_view message;
  Timestamp started;
  Timestamp finished;

  // If the process never started, the message is the runtime's. Otherwise it is the container's
  // own.
  bool MessageIsRuntimes() const {
    return reason == "StartError" || reason == "ContainerCannotRun";
  }
};

struct ContainerStatus {
  std::string_view name;
  bool init = false;  // An init container, which may also be a sidecar.
  bool ready = false;
  int32_t restarts = 0;

  // A container is waiting, running or has ended.
  std::string_view waiting_reason;
  std::string_view waiting_message;
  std::optional<Timestamp> running_since;
  std::optional<Termination> ended;

  std::optional<Termination> last_run;  // The run before the present state.

  // Whether it is an init container that has done its work.
  bool Completed() const { return init && ended && ended->exit_code == 0; }
};

// The init containers come first, in the order in which they start.
std::vector<ContainerStatus> ContainerStatusesOf(std::string_view status);

struct PodCondition {
  std::string_view status;
  std::string_view reason;
  std::string_view message;
  Timestamp changed;
};

// All fields are empty if the pod has no condition of this type.
PodCondition PodConditionOf(std::string_view status, std::string_view type);

}  // namespace deployment_controller::apps

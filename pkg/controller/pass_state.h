#pragma once

#include <optional>

#include "controller/pass.h"

namespace deployment_controller::controller {

// What the two halves of a pass share: taking the steps, and concluding. It stays where it is
// made, since the executor refers to the snapshot.
struct PassState {
  // Valid until the executor's next request.
  rollout::Rollout View() const;

  void Announce(rollout::Notice notice);

  // The earliest wish for another pass wins.
  void AgainIn(kube::Duration delay);
  void AgainAt(std::optional<apps::Timestamp> moment);

  Cluster& cluster;
  const kube::Clock& clock;
  const Listener& listener;
  const Mode mode;  // kShadow while yielding.
  const bool yielding;
  rollout::Snapshot snapshot;
  Memory& memory;
  Executor executor{cluster, clock, snapshot};
  PassResult result;
};

}  // namespace deployment_controller::controller

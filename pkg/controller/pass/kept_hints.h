#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "rollout/model/hints.h"

namespace deployment_controller::controller {

// Holds a Deployment's hints from one pass to the next. Most Deployments are settled, and their
// hints say the same few things several times. Those are held in a quarter of the room.
class KeptHints {
 public:
  KeptHints() = default;
  explicit KeptHints(rollout::Hints hints);

  // Always equal to what the constructor was given.
  rollout::Hints Get() const;

  bool is_small() const { return std::holds_alternative<Settled>(kept_); }

 private:
  // One ReplicaSet has the template, and the stored status is about both.
  struct Settled {
    static Settled From(const rollout::Hints& hints);
    rollout::Hints Expand() const;

    kube::api::Uid current;
    kube::api::Uid previous_good;
    apps::TemplateDigest digest;
    int64_t replica_set_generation = 0;
    int64_t deployment_generation = 0;
    rollout::Ending ending;
    kube::Duration clock_offset{0};
    kube::WallTime last_resize;
    bool current_is_good = false;
  };

  // A null pointer stands for the hints of a Deployment that has had no pass.
  std::variant<std::unique_ptr<const rollout::Hints>, Settled> kept_;
};

}  // namespace deployment_controller::controller

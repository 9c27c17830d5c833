#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "apps/deployment.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"

namespace deployment_controller::controller {

// Knows whether another Deployment controller is at work. Two of them name the same template's
// ReplicaSet differently and would fight, so we are the one that yields.
//
// Thread-safe.
class OtherController {
 public:
  // How long work must wait for the other before it is taken to be gone.
  static constexpr std::chrono::seconds kTakeOverDelay{20};

  // Only status counts as evidence, since any tenant may create a ReplicaSet.
  void Saw(const apps::Deployment& before, const apps::Deployment& after, kube::SteadyTime now);

  // Why we must not write, while that is so.
  std::optional<std::string> Evidence() const;
  bool Active() const;

  // When we may resume, if work that has been due since `due` is still undone by then.
  kube::SteadyTime TakeOverAt(kube::SteadyTime due) const;
  void TakeOver();

 private:
  mutable kube::Mutex mutex_;
  std::optional<std::string> evidence_ KUBE_GUARDED_BY(mutex_);
  kube::SteadyTime last_write_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace deployment_controller::controller

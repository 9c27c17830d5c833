#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controller/executor.h"
#include "diagnosis/diagnosis.h"
#include "kube/api/identity.h"
#include "kube/util/clock.h"
#include "rollout/plan.h"
#include "rollout/snapshot.h"

namespace deployment_controller::controller {

// A run of failed passes.
struct Failure {
  std::string step;  // Described. Empty if it was no step of a plan.
  kube::SteadyTime since;
  kube::SteadyTime retry_at;
  int64_t generation = 0;     // A newer one is tried at once.
  bool outright = false;      // The server said no, rather than nothing or "later".
  bool status_works = false;  // So status is kept current while the retry waits.
};

// What one Deployment's passes tell the next. A restart loses it, and that is harmless: a new
// process lists before it acts.
struct Memory {
  kube::api::Uid uid;
  rollout::Hints hints;
  int64_t judged_generation = 0;  // The observedGeneration that hints.judged_template goes with.

  std::unique_ptr<const Doubt> doubt;  // Rare.
  kube::SteadyTime doubted_at;
  std::optional<Failure> failure;
  std::optional<kube::SteadyTime> waiting_since;  // For the caches.
  std::optional<kube::SteadyTime> due_since;      // Of work that is another controller's to do.
  kube::SteadyTime status_written;
  std::vector<rollout::Notice> warned;
  std::unique_ptr<const diagnosis::Stall> stall;  // A shadow has no condition to keep it steady.
  bool restoring = false;
};

}  // namespace deployment_controller::controller

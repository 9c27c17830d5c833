#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "kube/util/clock.h"
#include "kube/util/result.h"
#include "rollout/model/plan.h"

// What a failed request means, and when to try again. Everything here is pure.
namespace deployment_controller::controller {

// After a conflict, the watch gets this long to bring the newer object. Then the object is read.
inline constexpr std::chrono::seconds kConflictWait(2);

inline constexpr kube::Duration kLongestDelayAfterRefusal = std::chrono::seconds(30);

enum class Failure {
  // We are stopping, or the namespace is being deleted. There is nothing to retry or to report.
  kAbandoned,
  // The object has changed since the snapshot. That is ordinary, and is not reported.
  kConflict,
  // The server said no, and will go on saying so until somebody changes something.
  kRefused,
  // The server said nothing, or "later". That may end at any moment.
  kTransient,
};

Failure Classify(const kube::Error& error);

// An object of the snapshot that is gone shows, as a conflict does, that the snapshot is out of
// date.
kube::Error NotFoundAsConflict(kube::Error error);

// Whether the server may have applied a write that failed like this. That includes a conflict: a
// proxy may resend a request whose reply was lost, and the second then conflicts with the first.
bool MayHaveBeenApplied(const kube::Error& error);

// How one pass went. The pass fills it in as it goes.
struct Attempt {
  // The first failure. An abandoned request leaves it empty.
  std::optional<kube::Error> error;
  // The step that failed. It is empty if the failure was not that of a step.
  std::optional<rollout::Action> failed_step;
  // The pass began before the retry of an earlier failure was due.
  bool backing_off = false;
  // The pass got as far as the status, and met nothing worse than a conflict there.
  bool status_works = false;
  // A write of an earlier pass, whose reply was lost, turned out to have been applied.
  bool lost_write_landed = false;
};

// A run of failed passes. NextRetry makes it, and drops it after a pass that succeeds.
struct Backoff {
  Failure failure = Failure::kTransient;  // Refusals and transient failures form separate runs.
  kube::SteadyTime since;                 // When the run began.
  int passes = 0;                         // How many have failed so far.

  // These describe the latest failed pass.
  kube::SteadyTime retry_at;
  int64_t generation = 0;  // The Deployment's. A newer generation is tried at once.
  std::optional<rollout::Action> failed_step;
  bool status_works = false;  // If so, the status is kept current while the retry waits.
};

struct Retry {
  std::shared_ptr<const Backoff> backoff;  // Null when nothing is failing.
  std::optional<kube::Duration> after;     // When to run the next pass.
};

// The retry policy. `backoff` is that of the previous call for this Deployment.
Retry NextRetry(const Attempt& attempt, std::shared_ptr<const Backoff> backoff, int64_t generation,
                kube::SteadyTime now);

// Whether a step has to wait for a retry that is not due yet. Other steps may go ahead: a refused
// create must not hold up the restore that follows from it.
bool HoldsBack(const Backoff& backoff, const rollout::Action& action);

// Whether the Deployment's status should show this failure. `backoff` may be null.
bool IsWorthShowing(Failure failure, const Backoff* backoff, kube::SteadyTime now);

}  // namespace deployment_controller::controller

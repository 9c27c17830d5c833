#include "controller/pass/retry.h"

#include <algorithm>

namespace deployment_controller::controller {
namespace {

using kube::ErrorCode;

constexpr kube::Duration kFirstDelay = std::chrono::milliseconds(5);
constexpr kube::Duration kLongestTransientDelay = std::chrono::seconds(4);

// A transient failure is shown like a refusal once it has lasted this long.
constexpr std::chrono::seconds kShowTransientFailureAfter(2);

kube::Duration DelayOf(const Backoff& backoff) {
  const kube::Duration longest =
      backoff.failure == Failure::kRefused ? kLongestDelayAfterRefusal : kLongestTransientDelay;
  kube::Duration delay = kFirstDelay;
  for (int pass = 1; pass < backoff.passes && delay < longest; ++pass) delay *= 2;
  return std::min(delay, longest);
}

Retry AfterFailure(const Attempt& attempt, const kube::Error& error, const Backoff* earlier,
                   int64_t generation, kube::SteadyTime now) {
  const Failure failure =
      Classify(error) == Failure::kRefused ? Failure::kRefused : Failure::kTransient;
  // An apiserver that is starting refuses requests for a moment, and that must not inherit the long
  // delay of the outage before it. A rollout that advances although its replies are lost must not
  // slow down with every step either.
  const bool advanced = failure == Failure::kTransient && attempt.lost_write_landed;
  const bool same_run = earlier != nullptr && earlier->failure == failure && !advanced;

  Backoff backoff{.failure = failure,
                  .since = same_run ? earlier->since : now,
                  .passes = same_run ? earlier->passes + 1 : 1,
                  .generation = generation,
                  .failed_step = attempt.failed_step,
                  .status_works = attempt.status_works};
  const kube::Duration delay = std::max<kube::Duration>(DelayOf(backoff), error.retry_after);
  backoff.retry_at = now + delay;
  return {std::make_shared<const Backoff>(std::move(backoff)), delay};
}

}  // namespace

Failure Classify(const kube::Error& error) {
  if (error.code == ErrorCode::kCancelled || error.cause == "NamespaceTerminating") {
    return Failure::kAbandoned;
  }
  if (error.code == ErrorCode::kConflict) return Failure::kConflict;
  const bool refused = error.code == ErrorCode::kInvalid || error.code == ErrorCode::kForbidden ||
                       error.code == ErrorCode::kNotFound;
  return refused ? Failure::kRefused : Failure::kTransient;
}

kube::Error NotFoundAsConflict(kube::Error error) {
  if (error.code == kube::ErrorCode::kNotFound) error.code = kube::ErrorCode::kConflict;
  return error;
}

bool MayHaveBeenApplied(const kube::Error& error) {
  return error.code == ErrorCode::kConflict || error.http_status < 400 || error.http_status >= 500;
}

Retry NextRetry(const Attempt& attempt, std::shared_ptr<const Backoff> backoff, int64_t generation,
                kube::SteadyTime now) {
  if (attempt.error && Classify(*attempt.error) != Failure::kConflict) {
    return AfterFailure(attempt, *attempt.error, backoff.get(), generation, now);
  }
  if (!attempt.error && !attempt.backing_off) return {};

  kube::Duration after = kube::Duration::max();
  if (attempt.error) {
    // The watch wakes the Deployment with the newer object, unless that object is an orphan.
    const bool orphan =
        attempt.failed_step && std::holds_alternative<rollout::Adopt>(*attempt.failed_step);
    after = orphan ? kube::Duration::zero() : kConflictWait;
  }
  if (attempt.backing_off) after = std::min(after, backoff->retry_at - now);
  return {std::move(backoff), after};
}

bool HoldsBack(const Backoff& backoff, const rollout::Action& action) {
  return !backoff.status_works || !backoff.failed_step ||
         IsSameRequest(*backoff.failed_step, action);
}

bool IsWorthShowing(Failure failure, const Backoff* backoff, kube::SteadyTime now) {
  if (failure != Failure::kTransient) return failure == Failure::kRefused;
  return backoff != nullptr && now - backoff->since >= kShowTransientFailureAfter;
}

}  // namespace deployment_controller::controller

#include "kube/client/internal/retry_delays.h"

#include <algorithm>

namespace kube::client::internal {

std::optional<Duration> RetryDelays::After(const Error& error) {
  if (error.code != ErrorCode::kTooManyRequests) return std::nullopt;
  const Duration delay = std::max<Duration>(backoff_.Next(), error.retry_after);
  if (delay > budget_left_) return std::nullopt;
  budget_left_ -= delay;
  return delay;
}

}  // namespace kube::client::internal

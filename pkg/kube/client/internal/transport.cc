#include "kube/client/internal/transport.h"

#include <absl/strings/match.h>

#include "kube/client/internal/limits.h"
#include "kube/io/ascii.h"
#include "kube/util/duration.h"
#include "kube/util/text.h"

namespace kube::client::internal {
namespace {

std::string DescribeRoute(const Route& route) {
  const std::string server = route.server.HostPort();
  return route.proxy ? server + " through the proxy " + route.proxy->HostPort() : server;
}

}  // namespace

void ResponseHead::Note(std::string_view name, std::string_view value) {
  const absl::string_view header(name.data(), name.size());
  if (absl::EqualsIgnoreCase(header, "Retry-After")) {
    retry_after = io::Trim(value);
  } else if (absl::EqualsIgnoreCase(header, "Warning") && warnings.size() < kMaxWarningsPerReply) {
    warnings.emplace_back(io::Trim(value));
  }
}

SteadyTime DeadlineAfter(SteadyTime from, Duration span) {
  if (span <= Duration::zero() || span >= SteadyTime::max() - from) return SteadyTime::max();
  return from + span;
}

SteadyTime GiveUpTime(const CallLimits& limits, SteadyTime last_heard) {
  return std::min(limits.deadline, DeadlineAfter(last_heard, limits.idle_timeout));
}

Error StoppedError() { return {ErrorCode::kCancelled, "stopped"}; }

Error WriteForbiddenError() { return {ErrorCode::kCancelled, "writing is not allowed now"}; }

Error TimedOutError(const Route& route, const CallLimits& limits) {
  const bool overdue = SystemClock().Steady() >= limits.deadline;
  return {
      ErrorCode::kTimeout,
      DescribeRoute(route) + (overdue ? " did not answer in time"
                                      : " was silent for " + FormatDuration(limits.idle_timeout))};
}

Error UnreachableError(const Route& route, std::string_view cause) {
  return {ErrorCode::kUnavailable,
          "connection to " + DescribeRoute(route) + ": " + Printable(cause)};
}

}  // namespace kube::client::internal

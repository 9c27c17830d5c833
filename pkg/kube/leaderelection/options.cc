#include "kube/leaderelection/options.h"

#include <unistd.h>

#include <array>
#include <cstdint>
#include <limits>
#include <random>

#include "kube/util/duration.h"

namespace kube::leaderelection {

std::string UniqueIdentity() {
  std::array<char, 256> host{};
  if (gethostname(host.data(), host.size() - 1) != 0) host[0] = '\0';
  std::random_device entropy;
  return std::string(host.data()) + '_' +
         std::to_string(std::uniform_int_distribution<uint64_t>()(entropy));
}

Result<void> Validate(const Options& options) {
  const auto invalid = [](const std::string& why) {
    return Error{ErrorCode::kInvalid, "leader election: " + why};
  };
  const std::string lease = "the lease duration (" + FormatDuration(options.lease_duration) + ")";
  const std::string renew = "the renew deadline (" + FormatDuration(options.renew_deadline) + ")";
  const std::string retry = "the retry period (" + FormatDuration(options.retry_period) + ")";

  if (options.ns.empty()) return invalid("the Lease's namespace is empty");
  if (options.name.empty()) return invalid("the Lease's name is empty");
  if (options.identity.empty()) return invalid("the identity is empty");
  if (options.retry_period <= Duration::zero()) return invalid(retry + " must be positive");
  if (options.renew_deadline <= options.retry_period ||
      options.renew_deadline - options.retry_period <= options.retry_period / 5) {
    return invalid(renew + " must be more than 1.2 times " + retry);
  }
  if (options.lease_duration <= options.renew_deadline) {
    return invalid(lease + " must be longer than " + renew);
  }
  if (options.lease_duration > std::chrono::seconds(std::numeric_limits<int32_t>::max())) {
    return invalid(lease + " is longer than a Lease can express");
  }
  return {};
}

}  // namespace kube::leaderelection

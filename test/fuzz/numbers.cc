// Quantities and durations.

#include <glog/logging.h>

#include "apps/quantity.h"
#include "kube/util/duration.h"
#include "test/fuzz/targets.h"

namespace kube::test {
namespace {

bool CanonicalizeTwice(std::string_view input) {
  const std::optional<std::string> canonical =
      deployment_controller::apps::CanonicalQuantity(input);
  if (!canonical) return false;
  // The canonical spelling can be longer than an input may be.
  CHECK_EQ(deployment_controller::apps::CanonicalQuantity(*canonical).value_or(*canonical),
           *canonical);
  return true;
}

bool RoundTripDuration(std::string_view input) {
  const Result<Duration> duration = ParseDuration(input);
  if (!duration) return false;
  CHECK_EQ(ParseDuration(FormatDuration(*duration))->count(), duration->count());
  return true;
}

}  // namespace

FuzzTarget QuantityTarget() {
  return {"quantity", CanonicalizeTwice, {"100m", "1.5Gi", "-12e-3", "+.5E", "0"}};
}

FuzzTarget DurationTarget() {
  return {"duration", RoundTripDuration, {"1h2m3.5s", "-.5ms", "7\u00b5s9ns", "0"}};
}

}  // namespace kube::test

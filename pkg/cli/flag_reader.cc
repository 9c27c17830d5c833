#include "cli/flag_reader.h"

#include <gflags/gflags.h>

#include "kube/util/duration.h"

namespace deployment_controller::cli {
namespace {

// Adding about 292 years to a time would overflow. This limit stays far below that.
constexpr kube::Duration kLongestDuration = std::chrono::hours(100'000);

}  // namespace

kube::Error BadValue(std::string_view flag, std::string_view value, std::string_view expectation) {
  return kube::Error{.message = "invalid value \"" + std::string(value) + "\" for --" +
                                std::string(flag) + ": " + std::string(expectation)};
}

std::string ValueOf(const char* flag) {
  return gflags::GetCommandLineFlagInfoOrDie(flag).current_value;
}

void FlagReader::Require(bool holds, const char* flag, std::string_view expectation) {
  if (!holds && !error_) error_ = BadValue(flag, ValueOf(flag), expectation);
}

void FlagReader::RequireOf(std::string_view flags, const kube::Result<void>& check) {
  if (!check && !error_) error_ = check.error().Wrap(flags);
}

kube::Duration FlagReader::DurationOf(const char* flag, kube::Duration least) {
  const kube::Result<kube::Duration> parsed = kube::ParseDuration(ValueOf(flag));
  Require(static_cast<bool>(parsed), flag, "expected a duration such as 15s or 1m30s");
  if (!parsed) return least;
  Require(*parsed >= least, flag, "must be at least " + kube::FormatDuration(least));
  Require(*parsed <= kLongestDuration, flag,
          "must be at most " + kube::FormatDuration(kLongestDuration));
  return *parsed;
}

}  // namespace deployment_controller::cli

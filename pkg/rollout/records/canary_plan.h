#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kube/util/clock.h"
#include "kube/util/result.h"

// The text of the canary annotation, such as "1 2m, 25% 10m, 50% manual".
namespace deployment_controller::rollout {

inline constexpr size_t kMostCanarySteps = 50;
inline constexpr size_t kLongestCanaryPlan = 4096;  // In bytes.
inline constexpr std::chrono::hours kLongestHold(24 * 365);

inline constexpr std::string_view kJobHoldPrefix = "job/";
// Members of a group that are applied together need this long to find each other.
inline constexpr std::chrono::seconds kShortestFirstHoldInGroup(5);

struct CanaryStep {
  enum class Unit { kPods, kPercent, kPreview };
  static constexpr int32_t kHundredPercent = 1000;

  Unit unit = Unit::kPods;
  int32_t amount = 0;                  // Pods, or tenths of a percent.
  std::optional<kube::Duration> hold;  // Empty for `manual`, and for a Job until it has succeeded.
  bool ends_preview = false;  // It is 100%, and only such steps stand between it and a preview.
  std::string cron_job;       // The name in `job/NAME`.

  bool IsManual() const { return !hold && cron_job.empty(); }

  // The pods that the size asks for, rounded up.
  int64_t WantedPods(int64_t replicas) const;
  // The canary's pods without a route: at least 1, and fewer than `replicas` unless that is 1.
  int64_t PodsOf(int64_t replicas) const;

  std::string SizeText() const;  // "25%"
  std::string HoldText() const;  // "10m", "manual" or "job/smoke"
  std::string ToString() const { return SizeText() + ' ' + HoldText(); }

  bool operator==(const CanaryStep&) const = default;
};

using CanaryPlan = std::vector<CanaryStep>;

std::string ShareText(int32_t tenths_of_a_percent);  // "25%" or "0.5%"

// A duration as Go writes it, which may also begin with days: "90s", "1d", "1d12h". It is empty for
// anything else, and for a negative one.
std::optional<kube::Duration> ParseLongDuration(std::string_view text);

// Commas or line breaks separate the steps, and empty steps are left out. A step is two words. The
// first is a whole number, a percentage up to 100 with at most one decimal, or `preview`. The
// second is a duration, `manual`, or `job/NAME`. Extra spaces and letter case make no difference.
// The result has at least one step. An error quotes the step that is wrong.
kube::Result<CanaryPlan> ParseCanaryPlan(std::string_view text);

}  // namespace deployment_controller::rollout

#include "rollout/records/canary_plan.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "kube/api/object_names.h"
#include "kube/util/duration.h"
#include "kube/util/text.h"

namespace deployment_controller::rollout {
namespace {

constexpr const char* kSizes =
    "its size must be a whole number of pods, or a percentage such as 25% or 0.5%";

constexpr size_t kLongestCronJobName = 52;

kube::Error BadPlan(std::string message) { return {kube::ErrorCode::kInvalid, std::move(message)}; }

bool ReadWholeNumber(const std::string& digits, int32_t& number) {
  return std::ranges::all_of(digits, absl::ascii_isdigit) && absl::SimpleAtoi(digits, &number);
}

// `number` lacks the percent sign.
kube::Result<CanaryStep> ParsePercentage(const std::string& number) {
  const auto [whole, decimals] =
      std::pair<std::string, std::string>(absl::StrSplit(number, absl::MaxSplits('.', 1)));
  const std::string digits = whole + decimals;
  if (digits.empty() || !std::ranges::all_of(digits, absl::ascii_isdigit)) return BadPlan(kSizes);
  if (decimals.find_first_not_of('0', 1) != std::string::npos) {
    return BadPlan("a percentage may have only one decimal, since a route counts in steps of 0.1%");
  }
  CanaryStep step{.unit = CanaryStep::Unit::kPercent};
  if (!ReadWholeNumber(whole + (decimals + '0').front(), step.amount) ||
      step.amount > CanaryStep::kHundredPercent) {
    return BadPlan("its size is more than 100%");
  }
  return step;
}

kube::Result<CanaryStep> ParseStepSize(const std::string& word) {
  if (word == "preview") return CanaryStep{.unit = CanaryStep::Unit::kPreview};
  if (word.ends_with('%')) return ParsePercentage(word.substr(0, word.size() - 1));
  CanaryStep step;
  if (!ReadWholeNumber(word, step.amount)) return BadPlan(kSizes);
  return step;
}

kube::Result<CanaryStep> ParseStep(const std::string& text) {
  const std::vector<std::string> words =
      absl::StrSplit(absl::AsciiStrToLower(text), absl::ByAnyChar(" \t\f\v"), absl::SkipEmpty());
  if (words.size() != 2) {
    return BadPlan("a step is a size and a hold, such as \"25% 10m\" or \"1 manual\"");
  }
  kube::Result<CanaryStep> step = ParseStepSize(words[0]);
  if (!step || words[1] == "manual") return step;
  if (words[1].starts_with(kJobHoldPrefix)) {
    step->cron_job = words[1].substr(kJobHoldPrefix.size());
    if (step->cron_job.size() > kLongestCronJobName || !kube::api::IsDnsSubdomain(step->cron_job))
      return BadPlan("job/ must be followed by the name of a CronJob");
    return step;
  }

  const std::optional<kube::Duration> hold = ParseLongDuration(words[1]);
  if (!hold) {
    return BadPlan(
        "its hold must be a duration such as 90s, 10m or 1d, the word manual, or job/NAME");
  }
  if (*hold > kLongestHold) return BadPlan("its hold is longer than a year");
  step->hold = hold;
  return step;
}

}  // namespace

std::string ShareText(int32_t tenths_of_a_percent) {
  const int32_t decimal = tenths_of_a_percent % 10;
  return std::to_string(tenths_of_a_percent / 10) +
         (decimal == 0 ? "" : '.' + std::to_string(decimal)) + '%';
}

std::optional<kube::Duration> ParseLongDuration(std::string_view text) {
  const size_t days_end = text.find('d');
  if (days_end == std::string_view::npos) {
    const kube::Result<kube::Duration> duration = kube::ParseDuration(text);
    return duration && *duration >= kube::Duration::zero() ? std::optional(*duration)
                                                           : std::nullopt;
  }
  const std::string_view rest = text.substr(days_end + 1);
  if (text.find_first_not_of(".0123456789") != days_end ||
      rest.find_first_of("+-") != std::string_view::npos) {
    return std::nullopt;
  }
  const auto hour_for_day = kube::ParseDuration(std::string(text.substr(0, days_end)) + 'h');
  const auto more = kube::ParseDuration(rest.empty() ? "0" : rest);
  if (!hour_for_day || !more || *hour_for_day > (kube::Duration::max() - *more) / 24)
    return std::nullopt;
  return 24 * *hour_for_day + *more;
}

int64_t CanaryStep::WantedPods(int64_t replicas) const {
  if (unit != Unit::kPercent) return amount;
  return (amount * replicas + kHundredPercent - 1) / kHundredPercent;
}

int64_t CanaryStep::PodsOf(int64_t replicas) const {
  if (replicas <= 1) return replicas;
  return std::clamp<int64_t>(WantedPods(replicas), 1, replicas - 1);
}

std::string CanaryStep::SizeText() const {
  if (unit == Unit::kPreview) return "preview";
  return unit == Unit::kPercent ? ShareText(amount) : std::to_string(amount);
}

std::string CanaryStep::HoldText() const {
  if (!cron_job.empty()) return std::string(kJobHoldPrefix) + cron_job;
  if (!hold) return "manual";
  // People write "10m" and "1h", where Go writes "10m0s" and "1h0m0s".
  std::string text = kube::FormatDuration(*hold);
  if (text.ends_with("m0s")) text.resize(text.size() - 2);
  if (text.ends_with("h0m")) text.resize(text.size() - 2);
  return text;
}

kube::Result<CanaryPlan> ParseCanaryPlan(std::string_view text) {
  if (text.size() > kLongestCanaryPlan) {
    return BadPlan("it is longer than " + std::to_string(kLongestCanaryPlan) + " bytes");
  }
  std::vector<std::string> parts =
      absl::StrSplit(std::string(text), absl::ByAnyChar(",\r\n"), absl::SkipWhitespace());
  if (parts.empty()) return BadPlan("it has no step. To have no plan, write none");
  if (parts.size() > kMostCanarySteps) {
    return BadPlan("it has " + std::to_string(parts.size()) + " steps, and the limit is " +
                   std::to_string(kMostCanarySteps));
  }
  CanaryPlan plan;
  for (std::string& part : parts) {
    absl::StripAsciiWhitespace(&part);
    const kube::Result<CanaryStep> step = ParseStep(part);
    if (!step) {
      return BadPlan("step " + std::to_string(plan.size() + 1) + " is \"" +
                     kube::Printable(part, 100) + "\", but " + step.error().message);
    }
    const bool follows_preview = !plan.empty() && (plan.back().unit == CanaryStep::Unit::kPreview ||
                                                   plan.back().ends_preview);
    plan.push_back(*step);
    plan.back().ends_preview = follows_preview && step->unit == CanaryStep::Unit::kPercent &&
                               step->amount == CanaryStep::kHundredPercent;
  }
  return plan;
}

}  // namespace deployment_controller::rollout

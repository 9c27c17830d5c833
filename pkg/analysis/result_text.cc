#include "analysis/result_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace deployment_controller::analysis {
namespace {

constexpr size_t kMostSummarized = 3;

// Large numbers are whole, and others have `digits` digits.
std::string Rounded(double number, int digits = 3) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  const bool whole = std::abs(number) >= std::pow(10, digits - 1) && std::abs(number) < 1e15;
  return {text.data(),
          whole ? std::to_chars(text.data(), end, number, std::chars_format::fixed, 0).ptr
                : std::to_chars(text.data(), end, number, std::chars_format::general, digits).ptr};
}

// 99.95% must not read as 100%.
std::string Percentage(double share) { return Rounded(share * 100, share > 0.9 ? 5 : 3) + '%'; }

std::string NeedText(const CheckResult& check) {
  const Judgement& judgement = check.judgement;
  if (judgement.doubt == Doubt::kWarmingUp) return "beyond the limit while its pods warm up";
  if (judgement.doubt == Doubt::kWholeHold)
    return "beyond the limit over the hold, though not lately";
  if (judgement.doubt == Doubt::kSharedHarm) return "beyond the limit just now, as stable is";
  if (judgement.doubt == Doubt::kOneWindow) return "within the limit, and passes if it stays so";
  if (!check.measurement.ratio) {
    const int left = judgement.strikes_to_fail - judgement.strikes;
    return "beyond the limit, and fails if " + std::to_string(left) + " more in a row " +
           (left == 1 ? "is" : "are");
  }
  if (judgement.doubt == Doubt::kRecentHarm) return "beyond the limit lately, and may fail";
  const std::optional<int64_t> needed = EvidenceNeeded(check.limit, check.measurement);
  if (!needed) return "too close to the limit to tell";
  return "needs about " + std::to_string(*needed) + " more request" + (*needed == 1 ? "" : "s");
}

std::string LackText(const Measurement& measurement) {
  const bool canary_lacks = !measurement.canary.ok();
  const Lack lack = canary_lacks ? measurement.canary.lack : measurement.stable.lack;
  return std::string("no data for ") + (canary_lacks ? "the canary: " : "stable: ") +
         std::string(lack == Lack::kNone ? "it has had no requests" : Describe(lack));
}

std::string Sentence(const CheckResult& check) {
  const std::string subject = "The check \"" + check.limit.ToString() + '"';
  if (check.judgement.standing == Standing::kNoData) {
    return subject + " has " + LackText(check.measurement) + '.';
  }
  const Measurement& measurement = check.measurement;
  const std::string numbers =
      measurement.stable.lack == Lack::kSameForBoth
          ? ": both versions together have " + ResultText(check, measurement.canary) + '.'
          : ": the canary has " + ResultText(check, measurement.canary) + ", and stable has " +
                ResultText(check, measurement.stable) + '.';
  if (check.judgement.standing == Standing::kFailed) return subject + " failed" + numbers;
  if (check.judgement.standing == Standing::kOutage) {
    return subject + " waits for an outage of both versions to end" + numbers;
  }
  const std::string need = measurement.ratio || check.judgement.doubt != Doubt::kRecentHarm
                               ? NeedText(check)
                               : "beyond its limit";
  return subject + (need.starts_with("needs") ? " " : " is ") + need + numbers;
}

}  // namespace

std::string_view Describe(Lack lack) {
  constexpr std::string_view kTexts[] = {
      "the query was answered",
      "the query found no series",
      "the query's result is not a usable number",
      "the query found several series",
      "the check needs a route",
      "Prometheus could not be reached",
      "Prometheus did not answer in time",
      "Prometheus reported an error of its own",
      "Prometheus refused the daemon's credentials",
      "Prometheus rejected the query",
      "Prometheus answered with a redirect",
      "the reply is not one of Prometheus",
      "Prometheus answered with only a part of its data",
      "the result is above 1, so it is not a share. For a query "
      "from 0 to 100, leave the % out of the limit",
      "it has had no requests lately",
      "the query cannot tell the versions apart",
      "it was not measured",
      "the query for errors names a metric or a label that this namespace has not had for a week. "
      "Mend its spelling, or have the pods export that counter from 0"};
  static_assert(std::size(kTexts) == std::size(kLackNames));
  return kTexts[static_cast<size_t>(lack)];
}

std::string ResultText(const CheckResult& check, const Reading& side) {
  const Measurement& measurement = check.measurement;
  if (side.lack == Lack::kSameForBoth) return "the same";
  if (!side.ok()) return "no data";
  if (!measurement.Has(side)) return "no requests";
  if (check.limit.unit == Limit::Unit::kDuration) {
    return std::abs(side.value) < 1 ? Rounded(side.value * 1000) + "ms" : Rounded(side.value) + 's';
  }
  if (!measurement.ratio) {
    return check.limit.unit == Limit::Unit::kPercent ? Percentage(side.value) : Rounded(side.value);
  }
  return Percentage(measurement.ResultOf(side)) + " (" + Rounded(side.value, 2) + " of " +
         Rounded(side.total, 2) + ')';
}

std::string StandingText(const CheckResult& check) {
  switch (check.judgement.standing) {
    case Standing::kNoData:
      return LackText(check.measurement);
    case Standing::kUndecided:
      return NeedText(check);
    case Standing::kPassing:
      return "passing";
    case Standing::kFailed:
      return "failed";
    case Standing::kOutage:
      return "waiting for an outage of both versions to end";
  }
  return "";
}

std::string Summarize(const std::vector<CheckResult>& checks) {
  const auto fails = [](const CheckResult& each) {
    return each.judgement.standing == Standing::kFailed;
  };
  const bool failed = std::ranges::any_of(checks, fails);
  std::string summary;
  size_t count = 0;
  for (const CheckResult& each : checks) {
    if (failed ? !fails(each) : each.judgement.standing == Standing::kPassing) continue;
    if (++count <= kMostSummarized) summary += (count == 1 ? "" : " ") + Sentence(each);
  }
  if (count > kMostSummarized) summary += " There are more such checks, which explain lists.";
  return count > 0 ? summary : "Every check was passing when it was last measured.";
}

}  // namespace deployment_controller::analysis

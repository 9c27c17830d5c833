#include "analysis/results.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace deployment_controller::analysis {
namespace {

using rollout::StoredFields;

constexpr std::string_view kDoubtNames[] = {"none",        "recent-harm", "whole-hold",
                                            "shared-harm", "one-window",  "warming-up"};
constexpr int64_t kMostSeconds = std::numeric_limits<int32_t>::max();

std::string StoredNumber(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

void AddReading(const std::string& side, const Reading& reading, bool ratio, StoredFields& fields) {
  if (!reading.ok()) return fields.Set((side + "-lack").c_str(), NameOf(reading.lack));
  fields.Set(side.c_str(), StoredNumber(reading.value));
  if (ratio) fields.Set((side + "-total").c_str(), StoredNumber(reading.total));
}

Reading ParseReading(const std::string& side, bool ratio, const StoredFields& fields) {
  const auto read = [&](const std::string& key, double& number) {
    return absl::SimpleAtod(fields.Text(key.c_str()), &number) && std::isfinite(number);
  };
  Reading reading{Lack::kNone};
  const bool whole = read(side, reading.value) &&
                     (!ratio || (read(side + "-total", reading.total) && reading.value >= 0 &&
                                 reading.value <= reading.total));
  if (whole) return reading;
  const std::optional<Lack> lack = fields.Choice<Lack>((side + "-lack").c_str(), kLackNames);
  return {lack && lack != Lack::kNone ? *lack : Lack::kBadReply};
}

std::optional<CheckResult> ParseCheckResult(const StoredFields& fields) {
  const kube::Result<std::vector<Limit>> limits = ParseLimits(fields.Prose("check"));
  const auto standing = fields.Choice<Standing>("standing", kStandingNames);
  if (!limits || !standing) return std::nullopt;
  const bool ratio = fields.Text("kind") == "ratio";
  const auto seconds = [&](const char* key) {
    return std::chrono::seconds(fields.Number(key, kMostSeconds).value_or(0));
  };
  const auto strikes = [&](const char* key, int otherwise) {
    return static_cast<int>(fields.Number(key, kMostStrikes).value_or(otherwise));
  };
  const Judgement judgement{*standing,
                            fields.Choice<Doubt>("doubt", kDoubtNames).value_or(Doubt::kNone),
                            strikes("strikes", 0), strikes("strikes-to-fail", kFewestStrikes)};
  return CheckResult{
      limits->front(),
      {ratio, ParseReading("canary", ratio, fields), ParseReading("stable", ratio, fields),
       seconds("window"), ratio ? seconds("unseen") : std::chrono::seconds(0)},
      judgement};
}

bool SideIsNews(const CheckResult& latest, const CheckResult& stored, Reading Measurement::*side) {
  const Measurement& now = latest.measurement;
  const Measurement& before = stored.measurement;
  if ((now.*side).lack != (before.*side).lack || now.Has(now.*side) != before.Has(before.*side)) {
    return true;
  }
  if (!now.Has(now.*side)) return false;
  // Somebody who waits for a decision wants to see the evidence come in.
  const double growth = latest.judgement.standing == Standing::kUndecided ? 1.25 : 2;
  if ((now.*side).total > growth * (before.*side).total) return true;

  const double earlier = before.ResultOf(before.*side);
  const Limit& limit = latest.limit;
  double scale = std::abs(earlier);
  if (!limit.relative()) scale = std::max(scale, std::abs(limit.Bound()));
  if (!limit.relative() && !limit.upper && now.ratio) scale = 1 - std::min(earlier, limit.Bound());
  return std::abs(now.ResultOf(now.*side) - earlier) > scale / 4;
}

}  // namespace

std::optional<Results> Results::Parse(std::string_view text) {
  const std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n');
  const StoredFields head = StoredFields::Parse(lines.front());
  const std::optional<rollout::CanaryPlace> place = rollout::CanaryPlace::From(head);
  const auto measured = head.Milliseconds("measured");
  const auto window = head.Milliseconds("window");
  if (!place || !measured || !window || lines.size() > kMostLimits + 1) return std::nullopt;

  Results results{*place, rollout::Moment(*measured), *window};
  for (size_t index = 1; index < lines.size(); ++index) {
    const std::optional<CheckResult> check = ParseCheckResult(StoredFields::Parse(lines[index]));
    if (!check) return std::nullopt;
    results.checks.push_back(*check);
  }
  return results;
}

std::string Results::ToString() const {
  StoredFields head;
  place.AddTo(head);
  head.Set("measured", measured.time_since_epoch().count());
  head.Set("window", window.count());
  std::string text = head.ToString();
  for (const auto& [limit, measurement, judgement] : checks) {
    StoredFields fields;
    fields.SetProse("check", absl::StrReplaceAll(limit.ToString(), {{" < ", "<"}, {" > ", ">"}}));
    fields.Set("kind", measurement.ratio ? "ratio" : "value");
    fields.Set("standing", kStandingNames[static_cast<size_t>(judgement.standing)]);
    if (judgement.doubt != Doubt::kNone)
      fields.Set("doubt", kDoubtNames[static_cast<size_t>(judgement.doubt)]);
    if (judgement.strikes > 0) fields.Set("strikes", judgement.strikes);
    if (judgement.strikes_to_fail != kFewestStrikes)
      fields.Set("strikes-to-fail", judgement.strikes_to_fail);
    fields.Set("window", measurement.window.count());
    if (measurement.ratio) fields.Set("unseen", measurement.unseen.count());
    AddReading("canary", measurement.canary, measurement.ratio, fields);
    AddReading("stable", measurement.stable, measurement.ratio, fields);
    text += '\n' + fields.ToString();
  }
  return text;
}

bool IsNews(const Results& latest, const Results& stored) {
  const auto same = [](const CheckResult& now, const CheckResult& before) {
    return now.limit == before.limit && now.judgement == before.judgement &&
           now.measurement.ratio == before.measurement.ratio &&
           !SideIsNews(now, before, &Measurement::canary) &&
           !SideIsNews(now, before, &Measurement::stable);
  };
  return latest.place != stored.place || !std::ranges::equal(latest.checks, stored.checks, same);
}

}  // namespace deployment_controller::analysis

#include "explain/check_view.h"

#include <nlohmann/json.hpp>

#include "analysis/result_text.h"
#include "rollout/records/annotations.h"

namespace deployment_controller::explain {
namespace {

std::string TimeOfMeasurement(const analysis::Results& results) {
  return kube::api::FormatTimestamp(std::chrono::floor<std::chrono::seconds>(results.measured));
}

nlohmann::json SideToJson(const analysis::CheckResult& check, const analysis::Reading& side) {
  using nlohmann::json;
  const analysis::Measurement& measurement = check.measurement;
  const bool counted = measurement.ratio && side.ok();
  return {{"result", measurement.Has(side) ? json(measurement.ResultOf(side)) : json()},
          {"text", ResultText(check, side)},
          {"bad", counted ? json(side.value) : json()},
          {"total", counted ? json(side.total) : json()},
          {"error", side.ok() ? json() : json(NameOf(side.lack))}};
}

// The limit in the unit of the results. A multiple of stable has none while stable has no result.
nlohmann::json BoundToJson(const analysis::Limit& limit, const analysis::Measurement& measurement) {
  if (!limit.relative()) return limit.Bound();
  if (!measurement.Has(measurement.stable)) return nullptr;
  return limit.Bound() * measurement.ResultOf(measurement.stable);
}

nlohmann::json CheckToJson(const analysis::CheckResult& check) {
  using nlohmann::json;
  const auto& [limit, measurement, judgement] = check;
  std::optional<int64_t> needed;
  if (measurement.ratio && judgement.standing == analysis::Standing::kUndecided &&
      judgement.doubt == analysis::Doubt::kNone) {
    needed = EvidenceNeeded(limit, measurement);
  }
  return {{"name", limit.check},
          {"limit", limit.ToString()},
          {"bound", BoundToJson(limit, measurement)},
          {"kind", measurement.ratio ? "ratio" : "value"},
          {"standing", analysis::kStandingNames[static_cast<size_t>(judgement.standing)]},
          {"canary", SideToJson(check, measurement.canary)},
          {"stable", SideToJson(check, measurement.stable)},
          {"windowSeconds", measurement.window.count()},
          {"requestsNeeded", needed ? json(*needed) : json()},
          {"beyondInARow", measurement.ratio ? json() : json(judgement.strikes)},
          {"message", StandingText(check)}};
}

}  // namespace

std::optional<analysis::Results> CheckResultsOf(const rollout::Rollout& rollout) {
  const std::optional<rollout::CanaryRecord>& record = rollout.canary.record;
  if (!record || !rollout.canary.Applies() || rollout.current == nullptr) return std::nullopt;
  std::optional<analysis::Results> results =
      analysis::Results::Parse(rollout::OwnAnnotation(*rollout.current, rollout::kCanaryChecks));
  const bool present =
      results && results->place == record->place && record->stage != rollout::Stage::kFinishing;
  return present ? results : std::nullopt;
}

std::vector<Row> CheckRows(const analysis::Results& results) {
  std::vector<Row> rows = {{"CHECK", "CANARY", "STABLE", "STANDING"}};
  for (const analysis::CheckResult& each : results.checks) {
    rows.push_back({each.limit.ToString(), ResultText(each, each.measurement.canary),
                    ResultText(each, each.measurement.stable), StandingText(each)});
  }
  return rows;
}

std::string WhenMeasured(const analysis::Results& results) {
  return "over " + Age(std::chrono::floor<std::chrono::seconds>(results.window)) + " of step " +
         std::to_string(results.place.step) + ", at " + TimeOfMeasurement(results);
}

nlohmann::json ChecksToJson(const analysis::Results& results) {
  nlohmann::json json = {{"step", results.place.step},
                         {"measuredAt", TimeOfMeasurement(results)},
                         {"windowSeconds", results.window.count() / 1000},
                         {"results", nlohmann::json::array()}};
  for (const analysis::CheckResult& each : results.checks) {
    json["results"].push_back(CheckToJson(each));
  }
  return json;
}

}  // namespace deployment_controller::explain

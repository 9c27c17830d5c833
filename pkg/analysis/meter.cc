#include "analysis/meter.h"

#include <algorithm>

#include "analysis/error_series.h"
#include "analysis/judge.h"

namespace deployment_controller::analysis {
namespace {

// A share of 1 may come out a little higher, since Prometheus extrapolates each series by itself.
constexpr double kLargestShare = 1.001;

// A query from 0 to 100 would pass "> 99%" with any result above 0.99.
bool ExpectsShare(const Limit& limit) {
  return !limit.upper && limit.unit == Limit::Unit::kPercent && limit.Bound() <= 1;
}

}  // namespace

Measurement Meter::Over(const Limit& limit, kube::Duration window) {
  const Check& check = CheckOf(limit);
  Measurement measurement{
      .ratio = check.total.has_value(),
      .stable = {check.TellsVersionsApart() ? Lack::kNotAsked : Lack::kSameForBoth},
      .window =
          std::max(std::chrono::floor<std::chrono::seconds>(window), std::chrono::seconds(1))};
  measurement.canary = Read(limit, canary_, measurement.window);
  const bool needs_stable =
      limit.relative() ? measurement.canary.ok() : SeemsBeyond(limit, measurement);
  return needs_stable ? WithStable(limit, measurement) : measurement;
}

Measurement Meter::WithStable(const Limit& limit, Measurement measurement) {
  if (measurement.stable.lack != Lack::kNotAsked) return measurement;
  // A Prometheus that is in trouble is spared the other half.
  if (IsTransient(measurement.canary.lack)) {
    measurement.stable = measurement.canary;
    return measurement;
  }
  measurement.stable = Read(limit, stable_, measurement.window);
  // Stable's pods are scraped at other moments, so a short window may hold too few of theirs.
  if (measurement.stable.lack == Lack::kEmpty && measurement.canary.ok()) {
    measurement.stable = Read(limit, stable_, 2 * measurement.window);
  }
  // Stable shows the query's scale even where the canary's result is below 1.
  if (measurement.stable.lack == Lack::kAboveOne && !measurement.ratio)
    measurement.canary = measurement.stable;
  return measurement;
}

Lack Meter::ConfirmErrorSeries(const Limit& limit, std::chrono::seconds window) {
  const auto ask = [&](const std::string& query) { return AnswerTo({limit.check, query}); };
  const Query& bad = CheckOf(limit).value;
  const Lack lack = ask(bad.Expand(canary_, window, limit.arguments)).lack;
  return lack == Lack::kEmpty ? LookForErrorSeries(bad, canary_, limit.arguments, ask) : lack;
}

Reading Meter::Read(const Limit& limit, const Subject& subject, kube::Duration window) {
  const Check& check = CheckOf(limit);
  if (subject.replica_set.empty()) return {Lack::kEmpty};
  if (check.Uses(Query::Variable::kServices) && subject.services.empty()) return {Lack::kNoRoute};
  Question question{limit.check, check.value.Expand(subject, window, limit.arguments)};
  if (!check.total) {
    const Answer& answer = AnswerTo(question);
    if (ExpectsShare(limit) && answer.number > kLargestShare) return {Lack::kAboveOne};
    return {answer.lack, answer.number};
  }

  const Answer& total =
      AnswerTo({limit.check, check.total->Expand(subject, window, limit.arguments)});
  if (total.lack != Lack::kNone) return {total.lack};
  // A moment later, the second count might have a scrape that the first has not.
  question.time = total.time;
  const Answer& bad = AnswerTo(question);
  if (bad.lack != Lack::kNone && bad.lack != Lack::kEmpty) return {bad.lack};
  if (total.number < 0 || bad.number < 0) return {Lack::kNotANumber};
  if (!limit.upper && bad.number > kLargestShare * total.number) return {Lack::kAboveOne};
  return {Lack::kNone, std::min(bad.number, total.number), total.number};
}

const Answer& Meter::AnswerTo(const Question& question) {
  const auto [place, is_new] = answers_.try_emplace(question.query);
  if (is_new) place->second = ask_(question);
  return place->second;
}

}  // namespace deployment_controller::analysis

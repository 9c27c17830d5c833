#include "analysis/meter.h"

#include <algorithm>
#include <cmath>

#include "analysis/error_series.h"
#include "analysis/judge.h"

namespace deployment_controller::analysis {
namespace {

// A share of 1 may come out a little higher, since Prometheus extrapolates each series by itself.
constexpr double kLargestShare = 1.001;
// Equal counts may differ by this share, since a server may add a sum's parts in any order.
constexpr double kRounding = 1e-9;
constexpr int kMostRecounts = 2;
// An error of this share of what a limit allows is small beside the chance in the counts.
constexpr double kNegligible = 0.1;

// A query from 0 to 100 would pass "> 99%" with any result above 0.99.
bool ExpectsShare(const Limit& limit) {
  return !limit.upper && limit.unit == Limit::Unit::kPercent && limit.Bound() <= 1;
}

bool IsWithinShare(double count, double total, double share) {
  return std::abs(count - total) <= share * total;
}

// Whether it would matter if a scrape had reached only one of the two counts. Under a lower limit,
// the harm is their difference, so a slight mismatch may be all of it.
bool NeedsRecount(const Limit& limit, double bad, double total) {
  if (!limit.upper) return !IsWithinShare(bad, total, kRounding);
  return bad > 0 && (limit.relative() || bad >= limit.Bound() * total);
}

// The share by which the total may be off without a marked change to the harm.
double HarmlessDrift(const Limit& limit) {
  return kNegligible * (limit.upper ? 1 : std::abs(1 - limit.Bound()));
}

Reading RatioOf(const Limit& limit, double bad, double total) {
  if (total < 0 || bad < 0) return {Lack::kNotANumber};
  if (!limit.upper && bad > kLargestShare * total) return {Lack::kAboveOne};
  return {Lack::kNone, std::min(bad, total), total};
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
  const Question question{limit.check, check.value.Expand(subject, window, limit.arguments)};
  if (check.total) {
    return ReadRatio(limit, question,
                     {limit.check, check.total->Expand(subject, window, limit.arguments)});
  }
  const Answer& answer = AnswerTo(question);
  if (ExpectsShare(limit) && answer.number > kLargestShare) return {Lack::kAboveOne};
  return {answer.lack, answer.number};
}

// Both counts must rest on the same scrapes. To ask both about one moment is not enough, because
// Prometheus dates a scrape by its start and stores it at its end. So the total is asked for again
// after `bad`, and if it has changed, both are read once more.
Reading Meter::ReadRatio(const Limit& limit, Question bad_question, Question total_question) {
  const Answer& first = AnswerTo(total_question);
  if (first.lack != Lack::kNone) return {first.lack};
  bad_question.time = total_question.time = first.time;
  double total = first.number;
  for (int round = 1; round <= kMostRecounts; ++round) {
    const Answer& bad = AnswerInRound(bad_question, round);
    if (bad.lack != Lack::kNone && bad.lack != Lack::kEmpty) return {bad.lack};
    if (!NeedsRecount(limit, bad.number, total)) return RatioOf(limit, bad.number, total);

    const Answer& recount = AnswerInRound(total_question, round);
    if (recount.lack != Lack::kNone) return {recount.lack};
    // With many pods, some scrape is always arriving, and each changes little.
    const double drift = round < kMostRecounts ? 0 : HarmlessDrift(limit);
    if (IsWithinShare(recount.number, total, kRounding + drift))
      return RatioOf(limit, bad.number, total);
    total = recount.number;
  }
  return {Lack::kPartial};
}

const Answer& Meter::AnswerTo(const Question& question) {
  const Answers& earlier = answers_[question.query];
  return earlier.empty() ? AnswerInRound(question, 0) : earlier.begin()->second;
}

const Answer& Meter::AnswerInRound(const Question& question, int round) {
  const auto [place, is_new] = answers_[question.query].try_emplace({question.time, round});
  if (is_new) place->second = ask_(question);
  return place->second;
}

}  // namespace deployment_controller::analysis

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

// Whether it would matter if a scrape had reached only one of a ratio's counts. Under a lower
// limit, the harm is their difference, so a slight mismatch may be all of it.
bool NeedsRecount(const Limit& limit, double bad, double total) {
  if (!limit.upper) return bad != total;
  return bad > 0 && (limit.relative() || bad >= limit.Bound() * total);
}

Reading RatioOf(const Limit& limit, const Answer& bad, double total) {
  if (bad.lack != Lack::kNone && bad.lack != Lack::kEmpty) return {bad.lack};
  if (total < 0 || bad.number < 0) return {Lack::kNotANumber};
  if (!limit.upper && bad.number > kLargestShare * total) return {Lack::kAboveOne};
  return {Lack::kNone, std::min(bad.number, total), total};
}

}  // namespace

Meter Meter::AsOf(std::string moment) const {
  Meter earlier(file_, canary_, stable_, ask_);
  earlier.as_of_ = std::move(moment);
  return earlier;
}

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
  const auto question = [&](const Query& query) {
    return Question{limit.check, query.Expand(subject, window, limit.arguments), as_of_};
  };
  if (check.total) return ReadRatio(limit, question(check.value), question(*check.total));
  const Answer& answer = AnswerTo(question(check.value));
  if (ExpectsShare(limit) && answer.number > kLargestShare) return {Lack::kAboveOne};
  return {answer.lack, answer.number};
}

// Both counts should rest on the same scrapes. To ask both about one moment is not enough, because
// Prometheus dates a scrape by its start and stores it at its end. So the total is asked for again
// after `bad`. If it has changed, a scrape has arrived, and `bad` is asked for again too.
Reading Meter::ReadRatio(const Limit& limit, Question bad_question, Question total_question) {
  const Exchange& total = ExchangeAfter(0, total_question);
  if (total.answer.lack != Lack::kNone) return {total.answer.lack};
  bad_question.time = total_question.time = total.answer.time;
  const Exchange& bad = ExchangeAfter(total.sequence, bad_question);
  const Reading first = RatioOf(limit, bad.answer, total.answer.number);
  const bool has_counts = first.ok() || first.lack == Lack::kAboveOne;
  const bool is_recent = as_of_.empty();
  if (!has_counts || !is_recent || !NeedsRecount(limit, bad.answer.number, total.answer.number))
    return first;

  const Exchange& recount = ExchangeAfter(bad.sequence, total_question);
  if (recount.answer.lack != Lack::kNone || recount.answer.number == total.answer.number)
    return first;
  return RatioOf(limit, ExchangeAfter(recount.sequence, bad_question).answer,
                 recount.answer.number);
}

const Meter::Exchange& Meter::ExchangeAfter(int sequence, const Question& question) {
  std::list<Exchange>& earlier = exchanges_[question.query];
  const auto found = std::ranges::find_if(earlier, [&](const Exchange& each) {
    return each.sequence > sequence && (question.time.empty() || question.time == each.time);
  });
  if (found != earlier.end()) return *found;
  Answer answer = ask_(question);
  if (question.time.empty() && !answer.time.empty()) moment_ = answer.time;
  return earlier.emplace_back(Exchange{++sent_, question.time, std::move(answer)});
}

}  // namespace deployment_controller::analysis

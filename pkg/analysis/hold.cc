#include "analysis/hold.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "analysis/result_text.h"

namespace deployment_controller::analysis {
namespace {

using rollout::CheckFindings;
using rollout::CheckRequest;
using Verdict = CheckFindings::Verdict;

constexpr size_t kMostEndedPods = 200;

// The requests of a pod that has ended during the hold still count.
void Update(Subject& subject, const rollout::CheckScope& scope) {
  std::vector<std::string> all;
  std::ranges::set_union(subject.pods, scope.pods, std::back_inserter(all));
  if (all.size() > scope.pods.size() + kMostEndedPods) all = scope.pods;
  subject.pods = std::move(all);
  subject.services = scope.services;
}

// A hold that is interrupted goes on. One that starts afresh must forget what came before.
bool IsSameHold(const CheckRequest& later, const CheckRequest& earlier) {
  const bool goes_on = later.held == earlier.held || later.held.counted > earlier.held.counted ||
                       (later.held.counted == earlier.held.counted && !earlier.held.since);
  return later.checks == earlier.checks && later.stable == earlier.stable &&
         later.canary == earlier.canary && later.place == earlier.place && goes_on;
}

bool MayBeAboutToFail(const CheckResult& check) {
  return check.judgement.doubt == Doubt::kRecentHarm || check.judgement.doubt == Doubt::kWholeHold;
}

size_t DigestOf(const ChecksFile& file, const std::vector<Limit>& limits) {
  std::string text = std::to_string(file.interval.count());
  for (const Limit& limit : limits) {
    const Check& check = file.checks.at(limit.check);
    text += '\n' + check.value.Expand({}, {}, limit.arguments);
    if (check.total) text += '\n' + check.total->Expand({}, {}, limit.arguments);
  }
  return std::hash<std::string>()(text);
}

}  // namespace

Hold::Hold(CheckRequest request, const kube::Clock& clock)
    : clock_(&clock),
      request_(std::move(request)),
      stable_{request_.ns, request_.deployment, request_.stable},
      canary_{request_.ns, request_.deployment, request_.canary},
      began_(clock.Steady() - request_.held.Elapsed(clock.Wall())) {
  Update(stable_, request_.stable_scope);
  Update(canary_, request_.canary_scope);
}

void Hold::Follow(CheckRequest request) {
  if (request == request_) return;
  if (!IsSameHold(request, request_)) {
    *this = Hold(std::move(request), *clock_);
    return;
  }
  Update(stable_, request.stable_scope);
  Update(canary_, request.canary_scope);
  const bool same_hold = request.hold == request_.hold && request.held == request_.held;
  // A hold that was shortened may be over already, and then wants its last measurement now.
  measured_end_ = measured_end_ && same_hold;
  if (findings_) {
    CheckFindings kept = *findings_;
    const bool is_about_harm =
        kept.verdict == Verdict::kFailed || kept.verdict == Verdict::kSuspect;
    if (!is_about_harm && (!same_hold || request.in_outage != request_.in_outage))
      kept.verdict = Verdict::kUndecided;
    kept.request = request;
    findings_ = std::make_shared<const CheckFindings>(std::move(kept));
  }
  request_ = std::move(request);
}

kube::Duration Hold::DueIn(kube::Duration interval) const {
  if (!request_.serves) return interval;
  const kube::Duration due = measured_.value_or(began_) + interval - clock_->Steady();
  if (!request_.hold || !request_.held.since || measured_end_) return due;
  return std::min(due, *request_.hold - request_.held.Elapsed(clock_->Wall()));
}

Look Hold::NextLook(kube::Duration interval) const {
  const kube::SteadyTime now = clock_->Steady();
  const kube::Duration held = request_.held.Elapsed(clock_->Wall());
  const kube::Duration age = std::max(now - began_, held);
  return {.now = now,
          .previous = measured_.value_or(std::max(began_, now - interval)),
          .interval = interval,
          .age = age,
          .whole = request_.held.since ? held : age,
          .is_at_end = request_.hold && request_.held.since && held >= *request_.hold,
          .in_outage = request_.in_outage,
          .warming_up = request_.warming_up,
          .lenient = request_.lenient};
}

void Hold::Measure(const ChecksFile& file, const Ask& ask) {
  using std::chrono::milliseconds;
  const Look look = NextLook(file.interval);
  Results results{request_.place, std::chrono::floor<milliseconds>(clock_->Wall()),
                  std::chrono::floor<milliseconds>(look.whole)};
  measured_ = look.now;
  measured_end_ = look.is_at_end;
  // If the file has lost a check, the next pass finds the plan invalid, and ends the request.
  const kube::Result<std::vector<Limit>> limits = file.LimitsOf(request_.checks, request_.lenient);
  if (!limits) return;
  const size_t digest = DigestOf(file, *limits);
  if (std::exchange(trends_are_of_, digest) != digest)
    trends_ = std::vector<Trend>(limits->begin(), limits->end());

  Meter meter(file, canary_, stable_, ask);
  for (Trend& trend : trends_) results.checks.push_back(trend.Follow(meter, look));
  const auto count = [&](Standing standing) {
    return std::ranges::count(results.checks, standing,
                              [](const CheckResult& each) { return each.judgement.standing; });
  };
  Verdict verdict = Verdict::kUndecided;
  if (count(Standing::kFailed) > 0) {
    verdict = Verdict::kFailed;
  } else if (request_.in_outage) {
    verdict = OutageHasEnded(meter, look) ? Verdict::kOutageOver : Verdict::kOutage;
  } else if (count(Standing::kOutage) > 0) {
    verdict = Verdict::kOutage;
  } else if (count(Standing::kPassing) == std::ssize(trends_) && measured_end_) {
    verdict = Verdict::kPassed;
  } else if (std::ranges::any_of(results.checks, MayBeAboutToFail)) {
    verdict = Verdict::kSuspect;
  }
  Publish(verdict, std::move(results));
}

bool Hold::OutageHasEnded(Meter& meter, const Look& look) {
  std::vector<Trend::Outage> answers;
  for (Trend& trend : trends_) {
    const Limit& limit = trend.limit();
    if (!limit.relative() && meter.CheckOf(limit).TellsVersionsApart())
      answers.push_back(trend.FollowOutage(meter, look));
  }
  // An edit of the checks may have removed every limit that an outage can cross.
  return answers.empty() || (std::ranges::count(answers, Trend::Outage::kOver) > 0 &&
                             std::ranges::count(answers, Trend::Outage::kGoesOn) == 0);
}

void Hold::Publish(Verdict verdict, Results results) {
  if (findings_ && findings_->verdict == verdict && !IsNews(results, published_)) return;
  published_ = std::move(results);
  const bool outage_unseen =
      verdict == Verdict::kOutage && std::ranges::none_of(published_.checks, [](const auto& each) {
        return each.judgement.standing == Standing::kOutage;
      });
  std::string summary = Summarize(published_.checks);
  if (outage_unseen) summary = "The stable version is beyond a limit. " + summary;
  findings_ = std::make_shared<const CheckFindings>(
      CheckFindings{request_, verdict, std::move(summary), published_.ToString()});
}

}  // namespace deployment_controller::analysis

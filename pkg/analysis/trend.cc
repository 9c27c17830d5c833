#include "analysis/trend.h"

#include <algorithm>

namespace deployment_controller::analysis {
namespace {

using std::chrono::seconds;

// Two scrapes fit into this at any interval at which Prometheus works.
constexpr std::chrono::minutes kLongestSpan(5);
// With a scrape a minute, this much of a window can lie before its first scrape and after its last.
constexpr seconds kMostUnseen(120);

// A value's window of more than this is no matter of luck, and a second might miss the deadline.
constexpr seconds kLongWindow(120);
// What is left out of a value's hold if its start was not watched, as after a restart.
constexpr seconds kUnseenWarmUp(120);
// Shared harm that has lasted this long is an outage, however good the hours before it were.
constexpr std::chrono::minutes kShortOutage(5);

constexpr Judgement kSuspected{.standing = Standing::kUndecided, .doubt = Doubt::kRecentHarm};

// How far a value looks back. Looks that are closer together would count one moment twice.
kube::Duration ReachOf(const Query& query, const Limit& limit, const Measurement& latest,
                       const Look& look) {
  const kube::Duration window = query.Uses(Query::Variable::kWindow) ? latest.window : seconds(0);
  return std::max({window, query.LongestRange(limit.arguments), look.interval});
}

// Whether a query that was answered at `first` has failed when it was sent `again`.
bool HasLostASide(const Measurement& first, const Measurement& again) {
  return (first.canary.ok() && IsQueryFailure(again.canary.lack)) ||
         (first.stable.ok() && IsQueryFailure(again.stable.lack));
}

}  // namespace

CheckResult Trend::Follow(Meter& meter, const Look& look) {
  const Measurement latest = Latest(meter, look);
  if (IsTransient(latest.canary.lack)) {
    // When it is back, it first answers with what it had before.
    was_away_ = true;
    answered_ = look.now;
    within_since_.reset();
    const bool is_suspect = strikes_ > 0 || accusation_;
    return {limit_, meter.WithStable(limit_, latest),
            Strikes(Standing::kNoData, is_suspect ? Doubt::kRecentHarm : Doubt::kNone)};
  }
  CheckResult result =
      latest.ratio ? FollowRatio(meter, look, latest) : FollowValue(meter, look, latest);
  had_result_ = had_result_ || result.measurement.canary.ok();
  if (!look.in_outage) in_outage_ = result.judgement.standing == Standing::kOutage;
  return result;
}

// `increase` and `rate` need two scrapes, and we do not know how far apart those are. So the window
// doubles until it has a result. It never grows to reach back past an earlier result, or a canary
// that has vanished would pass on its old requests.
Measurement Trend::Latest(Meter& meter, const Look& look) {
  if (!answered_) answered_ = look.previous;
  const kube::Duration longest =
      std::min<kube::Duration>(std::chrono::round<seconds>(look.now - *answered_), kLongestSpan);
  kube::Duration window =
      std::min(std::max(span_, look.interval), std::max<kube::Duration>(look.age, seconds(1)));
  Measurement latest = meter.Over(limit_, window);
  while (latest.canary.lack == Lack::kEmpty && 2 * window <= longest) {
    window *= 2;
    latest = meter.Over(limit_, window);
  }
  if (latest.canary.ok() || latest.canary.lack == Lack::kNotANumber) {
    span_ = latest.window;
    answered_ = look.now;
  }
  const bool is_blind = SeemsBeyond(limit_, latest) && IsTransient(latest.stable.lack);
  blind_since_ = is_blind ? std::optional(blind_since_.value_or(look.now)) : std::nullopt;
  does_without_stable_ = blind_since_ && look.now - *blind_since_ >= kShortOutage;
  return Over(meter, window);
}

Measurement Trend::Over(Meter& meter, kube::Duration window) const {
  Measurement measurement = meter.Over(limit_, window);
  if (does_without_stable_ && IsTransient(measurement.stable.lack))
    measurement.stable = {Lack::kEmpty};
  const seconds span = std::chrono::floor<seconds>(span_);
  if (measurement.ratio)
    measurement.unseen = span > seconds(0) ? std::min(span, kMostUnseen) : kMostUnseen;
  return measurement;
}

void Trend::NoteSharedHarm(bool is_shared, const Look& look) {
  shared_since_ = is_shared ? std::optional(shared_since_.value_or(look.now)) : std::nullopt;
  had_shared_harm_ = had_shared_harm_ || is_shared;
}

// The hold is well. But harm to both versions at its end may be the canary's doing too.
CheckResult Trend::Passing(const Measurement& shown, const Measurement& latest,
                           const Look& look) const {
  if (!shared_since_) return {limit_, shown, Strikes(Standing::kPassing)};
  const bool has_lasted = look.is_at_end && look.now - *shared_since_ >= kShortOutage;
  return {
      limit_, latest,
      has_lasted ? Strikes(Standing::kOutage) : Strikes(Standing::kUndecided, Doubt::kSharedHarm)};
}

CheckResult Trend::FollowRatio(Meter& meter, const Look& look, const Measurement& latest) {
  if (const std::optional<Measurement> failed = ReviewAccusation(meter, look))
    return {limit_, *failed, {Standing::kFailed}};
  const auto judge = [&](const Measurement& each) { return Judge(limit_, each, look.in_outage); };
  const std::optional<Measurement> suspect = SinceSuspicion(meter, look, latest);
  NoteSharedHarm(SeemsBeyond(limit_, latest) && suspect && judge(*suspect) == Standing::kOutage,
                 look);
  if (suspect && judge(*suspect) == Standing::kFailed) return Accuse(meter, *suspect, look, latest);
  if (judge(latest) == Standing::kFailed) return Accuse(meter, latest, look, latest);
  Measurement whole = meter.WithStable(limit_, Over(meter, look.whole));
  // As an outage fades from the hold, stable may be back within the limit before the canary is.
  const Standing standing =
      had_shared_harm_ && SeemsBeyond(limit_, whole) ? Standing::kOutage : judge(whole);
  if (standing == Standing::kFailed) return Accuse(meter, whole, look, latest);

  // A failure that lacks only its review is not undone by the good requests that have come since.
  if (accusation_ && accusation_->review && accusation_->review->is_final)
    return {limit_, accusation_->review->accused, kSuspected};
  accusation_.reset();
  if (standing == Standing::kOutage) return {limit_, whole, {standing}};
  if (suspect && judge(*suspect) != Standing::kOutage && PointsToHarm(limit_, *suspect))
    return {limit_, *suspect, kSuspected};
  if (standing != Standing::kPassing) return {limit_, whole, {standing}};
  if (!latest.Has(latest.canary)) {
    const bool silent = latest.canary.ok() || latest.canary.lack == Lack::kEmpty;
    whole.canary = {silent ? Lack::kFellSilent : latest.canary.lack};
    return {limit_, whole, {Standing::kNoData}};
  }
  if (suspect && judge(*suspect) == Standing::kNoData)
    return {limit_, *suspect, {Standing::kNoData}};
  if (!errors_would_show_ && !look.lenient) {
    if (const Lack lack = meter.ConfirmErrorSeries(limit_, whole.window); lack != Lack::kNone) {
      whole.canary = {lack};
      return {limit_, whole, {Standing::kNoData}};
    }
    errors_would_show_ = true;
  }
  return Passing(whole, latest, look);
}

// This is Page's test for a change: a window opens when the canary goes beyond the limit, and stays
// open for as long as the canary is beyond it over all of that window.
std::optional<Measurement> Trend::SinceSuspicion(Meter& meter, const Look& look,
                                                 const Measurement& latest) {
  const bool beyond_now = SeemsBeyond(limit_, latest);
  // It opens early enough to hold the same moment for stable, which is scraped at other times.
  if (beyond_now && !suspect_since_) suspect_since_ = look.previous - latest.window;
  if (!suspect_since_) return std::nullopt;

  const Measurement suspect = Over(meter, std::min(look.now - *suspect_since_, look.age));
  const bool is_known = !IsTransient(suspect.canary.lack) && !IsTransient(suspect.stable.lack);
  const bool is_cleared =
      !SeemsBeyond(limit_, suspect) || Judge(limit_, suspect, look.in_outage) == Standing::kOutage;
  if (beyond_now || !is_known || !is_cleared) return suspect;
  suspect_since_.reset();
  return std::nullopt;
}

// An outage of both versions shows first in the one that is scraped first. So a failure counts only
// if it still stands when stable has been scraped too.
CheckResult Trend::Accuse(const Meter& meter, const Measurement& accused, const Look& look,
                          const Measurement& latest) {
  if (HarmHasReachedStable(limit_, accused, latest)) {
    accusation_.reset();
    return {limit_, accused, kSuspected};
  }
  // A review that is still due could not be read. A long window may always be too slow to read, and
  // must not stand in the way of a shorter one.
  const bool is_stuck = !limit_.upper && accusation_ && accusation_->review &&
                        accusation_->review->IsDue(look) &&
                        accused.window < accusation_->review->accused.window;
  const bool is_new = !accusation_ || is_stuck;
  if (is_new) accusation_ = {.since = look.now, .first = accused};

  const bool is_confirmed = look.now - accusation_->since >= TimeToConfirm(accused, look);
  // Under a lower limit, counts that do not match look like failures. So there the look that
  // confirms a failure is reviewed too.
  if (is_confirmed && limit_.upper) return {limit_, accused, {Standing::kFailed}};
  if (is_new || (is_confirmed && !accusation_->review))
    accusation_->review = {look.now, meter.moment(), accused, latest, is_confirmed};
  return {limit_, accused, kSuspected};
}

// A store that is fed by remote write gets the series of one scrape at different times, so its
// newest counts may not match. So the accused window is measured again when the rest has had time
// to arrive, and the accusation is dropped if it was wrong. Returns the window if it is now final.
std::optional<Measurement> Trend::ReviewAccusation(const Meter& meter, const Look& look) {
  if (!accusation_ || !accusation_->review || !accusation_->review->IsDue(look))
    return std::nullopt;
  const Review review = *accusation_->review;
  Meter earlier = meter.AsOf(review.moment);
  const Measurement again = Over(earlier, review.accused.window);
  const Standing standing = Judge(limit_, again, look.in_outage);
  const bool has_gap = IsQueryFailure(again.canary.lack) || IsQueryFailure(again.stable.lack);
  if ((standing == Standing::kNoData && has_gap) || HasLostASide(review.accused, again))
    return std::nullopt;

  bool is_upheld = standing == Standing::kFailed;
  if (is_upheld) {
    const Measurement latest = Over(earlier, review.latest.window);
    if (HasLostASide(review.latest, latest)) return std::nullopt;
    is_upheld = !HarmHasReachedStable(limit_, again, latest);
  }
  if (!is_upheld) {
    accusation_.reset();
    return std::nullopt;
  }
  accusation_->review.reset();
  return review.is_final ? std::optional(again) : std::nullopt;
}

kube::Duration Trend::TimeToConfirm(const Measurement& accused, const Look& look) const {
  if (accused.stable.lack == Lack::kSameForBoth) return {};
  const kube::Duration span = std::max(span_, look.interval);
  if (!accused.Has(accused.stable)) return span;
  // The first result of a step covers all of it, and so has nothing that has only just begun.
  if (!had_result_ && look.age <= 2 * span) return {};
  const bool stable_is_well = limit_.relative()
                                  ? !StableHasWorsened(limit_, accusation_->first, accused)
                                  : !look.in_outage && !IsBeyond(limit_, accused, accused.stable);
  return stable_is_well ? span / 2 : span;
}

CheckResult Trend::FollowValue(Meter& meter, const Look& look, const Measurement& latest) {
  if (!had_result_ && look.whole > 2 * kUnseenWarmUp && !excused_until_)
    excused_until_ = look.now - look.whole + kUnseenWarmUp;
  const Measurement shown = meter.WithStable(limit_, latest);
  const Standing standing = Judge(limit_, shown, look.in_outage);
  if (standing == Standing::kNoData) return {limit_, shown, Strikes(standing)};
  NoteSharedHarm(standing == Standing::kOutage, look);
  const kube::Duration reach = ReachOf(meter.CheckOf(limit_).value, limit_, shown, look);
  if (standing == Standing::kFailed) return Strike(shown, look, reach);

  if (strikes_ > 0 && standing == Standing::kPassing) ++false_alarms_;
  strikes_ = 0;
  if (!within_since_) within_since_ = look.now;
  kube::Duration window = look.whole;
  if (excused_until_) window = std::min(window, std::max(look.now - *excused_until_, span_));
  const Measurement whole = Over(meter, window);
  const Standing overall = Judge(limit_, whole, look.in_outage);
  was_beyond_over_hold_ = overall == Standing::kFailed;
  if (was_beyond_over_hold_) {
    return {limit_, whole,
            had_shared_harm_ ? Strikes(Standing::kOutage)
                             : Strikes(Standing::kUndecided, Doubt::kWholeHold)};
  }
  if (overall != Standing::kPassing)
    return {limit_, meter.WithStable(limit_, whole), Strikes(overall)};

  // One window may be luck: a quick moment of a slow canary, a slow moment of stable, or an old
  // scrape.
  const bool needs_two =
      look.is_at_end && reach <= kLongWindow &&
      (struck_ || was_away_ || (limit_.relative() && look.whole >= look.interval));
  if (needs_two && look.now - *within_since_ < reach)
    return {limit_, shown, Strikes(Standing::kUndecided, Doubt::kOneWindow)};
  return Passing(shown, shown, look);
}

CheckResult Trend::Strike(const Measurement& latest, const Look& look, kube::Duration reach) {
  if (look.warming_up) return {limit_, latest, Strikes(Standing::kUndecided, Doubt::kWarmingUp)};
  within_since_.reset();
  const int fatal = Strikes(Standing::kFailed).strikes_to_fail;
  if (!struck_ || look.now - *struck_ >= reach) {
    strikes_ = std::min(strikes_ + 1, fatal);
    struck_ = look.now;
  }
  // A warm-up, or one slow moment, must not spoil a hold that was well until then.
  if (false_alarms_ == 0 && !was_beyond_over_hold_) excused_until_ = look.now;
  return {limit_, latest,
          strikes_ == fatal ? Strikes(Standing::kFailed)
                            : Strikes(Standing::kUndecided, Doubt::kRecentHarm)};
}

// A value that has been noisy needs a longer run, or a long hold would meet three strikes by
// chance.
Judgement Trend::Strikes(Standing standing, Doubt doubt) const {
  return {standing, doubt, strikes_, std::min(kFewestStrikes + false_alarms_, kMostStrikes)};
}

Trend::Outage Trend::FollowOutage(Meter& meter, const Look& look) {
  if (!calm_since_) calm_since_ = look.now - std::max(span_, look.interval);
  const Measurement calm = meter.WithStable(limit_, Over(meter, look.now - *calm_since_));
  const auto seems_within = [&](const Reading& side) {
    return calm.Has(side) && !IsBeyond(limit_, calm, side);
  };
  const bool seems_calm = seems_within(calm.canary) || seems_within(calm.stable);
  if (!seems_calm || !calm.ratio) calm_since_.reset();

  // A canary that is well while stable is not may be the very mend, and must not wait for ever.
  if (IsClearlyWithin(limit_, calm, calm.canary) || IsClearlyWithin(limit_, calm, calm.stable)) {
    in_outage_ = false;
    return Outage::kOver;
  }
  if (!seems_calm && calm.Has(calm.stable)) in_outage_ = true;
  return in_outage_ ? Outage::kGoesOn : Outage::kUnknown;
}

}  // namespace deployment_controller::analysis

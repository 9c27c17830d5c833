#pragma once

#include <optional>
#include <string>

#include "analysis/meter.h"
#include "analysis/results.h"

namespace deployment_controller::analysis {

// When a look at a hold is taken, and in what circumstances.
struct Look {
  kube::SteadyTime now;
  kube::SteadyTime previous;  // The look before. For the first, it is the start of the watch.
  kube::Duration interval;
  kube::Duration age;      // No window is longer, since it would reach back into an earlier step.
  kube::Duration whole;    // The window by which the step can pass.
  bool is_at_end = false;  // The hold is over.
  bool in_outage = false;
  bool warming_up = false;
  bool lenient = false;  // The release began under an earlier daemon, and keeps its rules.
};

// Follows one limit from look to look. Harm is looked for in recent windows, so that good hours
// cannot hide it. To pass, both the whole hold and its latest window must be well.
class Trend {
 public:
  enum class Outage { kUnknown, kGoesOn, kOver };

  explicit Trend(Limit limit) : limit_(std::move(limit)) {}

  const Limit& limit() const { return limit_; }

  CheckResult Follow(Meter& meter, const Look& look);

  // What the same look says about an outage, for a limit that is not relative. It is kUnknown if
  // there is no result, and this limit has had no part in the outage.
  Outage FollowOutage(Meter& meter, const Look& look);

 private:
  // A look that has found a failure, and is to be taken again once all its data has arrived.
  struct Review {
    kube::SteadyTime looked_at;
    std::string moment;  // The same time, by the server's clock.
    Measurement accused;
    Measurement latest;
    bool is_final = false;  // The failure needs no later scrape to confirm it.

    bool IsDue(const Look& look) const { return look.now - looked_at >= look.interval / 2; }
  };

  // A ratio's failure that does not count yet.
  struct Accusation {
    kube::SteadyTime since;
    Measurement first;
    std::optional<Review> review;  // It is empty once the review has upheld the failure.
  };

  Measurement Latest(Meter& meter, const Look& look);
  Measurement Over(Meter& meter, kube::Duration window) const;

  void NoteSharedHarm(bool is_shared, const Look& look);
  CheckResult Passing(const Measurement& shown, const Measurement& latest, const Look& look) const;

  CheckResult FollowRatio(Meter& meter, const Look& look, const Measurement& latest);
  std::optional<Measurement> SinceSuspicion(Meter& meter, const Look& look,
                                            const Measurement& latest);
  CheckResult Accuse(const Meter& meter, const Measurement& accused, const Look& look,
                     const Measurement& latest);
  std::optional<Measurement> ReviewAccusation(const Meter& meter, const Look& look);
  kube::Duration TimeToConfirm(const Measurement& accused, const Look& look) const;

  CheckResult FollowValue(Meter& meter, const Look& look, const Measurement& latest);
  CheckResult Strike(const Measurement& latest, const Look& look, kube::Duration reach);
  Judgement Strikes(Standing standing, Doubt doubt = Doubt::kNone) const;

  Limit limit_;

  // The shortest window that has given a result, and the time of the latest such result, or of
  // the latest failure of Prometheus.
  kube::Duration span_{0};
  std::optional<kube::SteadyTime> answered_;
  bool had_result_ = false;  // Before the present look.

  bool was_away_ = false;  // Prometheus has failed at some look.
  // Since when the canary has been beyond the limit while the queries about stable fail. After a
  // while, stable is done without.
  std::optional<kube::SteadyTime> blind_since_;
  bool does_without_stable_ = false;

  // For a ratio.
  std::optional<kube::SteadyTime> suspect_since_;  // Since when the canary is beyond the limit.
  std::optional<Accusation> accusation_;
  bool errors_would_show_ = false;

  // For a value.
  int strikes_ = 0;
  int false_alarms_ = 0;  // The runs of strikes that have ended by themselves.
  std::optional<kube::SteadyTime> struck_;
  std::optional<kube::SteadyTime> excused_until_;  // The end of the first such run.
  std::optional<kube::SteadyTime> within_since_;  // The first of the latest looks without a strike.

  bool was_beyond_over_hold_ = false;

  // Since when both versions have been beyond the limit in the latest window, and whether they
  // have been so at any look.
  std::optional<kube::SteadyTime> shared_since_;
  bool had_shared_harm_ = false;
  bool in_outage_ = false;
  // Since when a version seems within the limit again.
  std::optional<kube::SteadyTime> calm_since_;
};

}  // namespace deployment_controller::analysis

#pragma once

#include <map>
#include <string>
#include <utility>

#include "analysis/checks_file.h"
#include "analysis/prometheus.h"

namespace deployment_controller::analysis {

// Takes the measurements of one look at a hold. Limits that need the same answer share it.
class Meter {
 public:
  // The name of stable's ReplicaSet is empty if there is none.
  Meter(const ChecksFile& file, const Subject& canary, const Subject& stable, const Ask& ask)
      : file_(file), canary_(canary), stable_(stable), ask_(ask) {}

  const Check& CheckOf(const Limit& limit) const { return file_.checks.at(limit.check); }

  // Measures over the window that ends now. Stable is asked about only if the judge needs that.
  Measurement Over(const Limit& limit, kube::Duration window);
  // Adds stable's result, if `measurement` lacks it for that reason.
  Measurement WithStable(const Limit& limit, Measurement measurement);
  // For a ratio that was measured over `window`: kNone if the canary's errors would have shown.
  Lack ConfirmErrorSeries(const Limit& limit, std::chrono::seconds window);

 private:
  using Answers = std::map<std::pair<std::string, int>, Answer>;  // By the time and the round.

  Reading Read(const Limit& limit, const Subject& subject, kube::Duration window);
  Reading ReadRatio(const Limit& limit, Question bad_question, Question total_question);
  // Any earlier answer to the query will do.
  const Answer& AnswerTo(const Question& question);
  // An earlier answer will do only if it is about the same time and from the same round.
  const Answer& AnswerInRound(const Question& question, int round);

  const ChecksFile& file_;
  const Subject& canary_;
  const Subject& stable_;
  const Ask& ask_;
  std::map<std::string, Answers> answers_;  // By the query.
};

}  // namespace deployment_controller::analysis

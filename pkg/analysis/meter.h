#pragma once

#include <list>
#include <map>
#include <string>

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

  // The time of the latest measurement, by the server's clock. It is empty if there has been none.
  const std::string& moment() const { return moment_; }
  // A meter whose windows end at such a moment, with all the data that has arrived for it since.
  Meter AsOf(std::string moment) const;

  // Measures over a window that ends now, or at the moment given to AsOf. Stable is asked about
  // only if the judge needs that.
  Measurement Over(const Limit& limit, kube::Duration window);
  // Adds stable's result, if `measurement` lacks it for that reason.
  Measurement WithStable(const Limit& limit, Measurement measurement);
  // For a ratio that was measured over `window`: kNone if the canary's errors would have shown.
  Lack ConfirmErrorSeries(const Limit& limit, std::chrono::seconds window);

 private:
  struct Exchange {
    int sequence = 0;  // The meter numbers its queries from 1.
    std::string time;  // The one that was asked about.
    Answer answer;
  };

  Reading Read(const Limit& limit, const Subject& subject, kube::Duration window);
  Reading ReadRatio(const Limit& limit, Question bad_question, Question total_question);
  const Answer& AnswerTo(const Question& question) { return ExchangeAfter(0, question).answer; }
  // Sends the question, unless one of the exchanges after that number has answered it. A question
  // without a time is content with an answer about any time.
  const Exchange& ExchangeAfter(int sequence, const Question& question);

  const ChecksFile& file_;
  const Subject& canary_;
  const Subject& stable_;
  const Ask& ask_;
  std::string as_of_;  // If it is empty, the windows end at the present.
  std::string moment_;
  int sent_ = 0;
  std::map<std::string, std::list<Exchange>> exchanges_;  // By the query.
};

}  // namespace deployment_controller::analysis

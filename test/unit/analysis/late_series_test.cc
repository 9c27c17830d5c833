#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "test/unit/analysis/samples.h"

namespace deployment_controller::analysis {
namespace {

using namespace std::chrono_literals;
using Verdict = rollout::CheckFindings::Verdict;

// A store that is fed by remote write. Its count `bad` is off for the present, and right for the
// moments of earlier looks. Each version has 10,000 requests in every window.
class LateSeries : public testing::Test {
 protected:
  struct Counts {
    double at_first = 0;
    double in_the_end = 0;
  };

  struct Asked {
    bool is_about_stable = false;
    bool is_latest_window = false;
    bool is_review = false;
  };

  void FailReviewsWith(Lack lack) {
    lack_for = [lack](const Asked& asked) { return asked.is_review ? lack : Lack::kNone; };
  }

  void Begin(const std::string& checks) {
    hold_ = Hold(SampleRequest(checks, clock_.Wall()), clock_);
  }

  // The number of measurements until the canary has failed, or 0 if ten do not bring that.
  int LooksUntilFailure() {
    for (int count = 1; count <= 10; ++count) {
      if (Next() == Verdict::kFailed) return count;
    }
    return 0;
  }

  Verdict Next(kube::Duration wait = 30s) {
    clock_.Advance(wait);
    looks_.push_back({canary, stable, stable_lately});
    const std::string present = std::to_string(looks_.size());
    hold_.Measure(file_, [&](const Question& question) -> Answer {
      const std::string time = question.time.empty() ? present : question.time;
      if (time != present) reviewed.insert(question.query + " at " + time);
      const bool is_about_stable = question.query.find("stable") != std::string::npos;
      const Asked asked{is_about_stable, question.query.ends_with(" 30s"), time != present};
      if (const Lack lack = lack_for(asked); lack != Lack::kNone) return {lack};
      if (question.query.starts_with("total")) return {.number = 10'000, .time = time};
      const Versions& then = looks_.at(std::stoul(time) - 1);
      Counts bad = is_about_stable ? then.stable : then.canary;
      if (is_about_stable && asked.is_latest_window) bad = then.stable_lately.value_or(bad);
      return {.number = time == present ? bad.at_first : bad.in_the_end, .time = time};
    });
    return hold_.findings()->verdict;
  }

  Counts canary;
  Counts stable{10'000, 10'000};
  std::optional<Counts> stable_lately;  // If it is set, the latest window has this for stable.
  std::function<Lack(const Asked&)> lack_for = [](const Asked&) { return Lack::kNone; };
  std::set<std::string> reviewed;  // The queries about earlier looks.

 private:
  struct Versions {
    Counts canary;
    Counts stable;
    std::optional<Counts> stable_lately;
  };

  const ChecksFile file_ = SampleFile();
  kube::ManualClock clock_;
  Hold hold_{{}, clock_};
  std::vector<Versions> looks_;
};

TEST_F(LateSeries, AbortNoFlawlessCanary) {
  canary = {9'000, 10'000};
  for (const char* limit : {"errors > 99.9%", "errors > 0.99x"}) {
    Begin(limit);
    EXPECT_EQ(LooksUntilFailure(), 0) << limit;
  }
}

TEST_F(LateSeries, BlameNoOutageOnTheCanary) {
  canary = {6'000, 8'000};
  stable = {8'000, 8'000};
  Begin("errors > 99%");
  EXPECT_EQ(LooksUntilFailure(), 0);
}

TEST_F(LateSeries, CostABrokenCanaryUnderALowerLimitOneLook) {
  canary = {4'000, 5'000};
  Begin("errors > 99%");
  EXPECT_EQ(LooksUntilFailure(), 2);
  EXPECT_THAT(reviewed, testing::ElementsAre("bad canary-[a-z0-9]{5} 30s at 1",
                                             "bad stable-[a-z0-9]{5} 30s at 1",
                                             "total canary-[a-z0-9]{5} 30s at 1",
                                             "total stable-[a-z0-9]{5} 30s at 1"));
}

TEST_F(LateSeries, GetHalfAnIntervalToArrive) {
  canary = {5'000, 5'000};
  Begin("errors > 99%");
  EXPECT_EQ(Next(), Verdict::kSuspect);
  EXPECT_EQ(Next(14s), Verdict::kSuspect);
  EXPECT_EQ(Next(1s), Verdict::kFailed);
}

TEST_F(LateSeries, SaveNoCanaryWhoseHarmSpreadsToStableMeanwhile) {
  canary = {5'000, 5'000};
  Begin("errors > 99%");
  EXPECT_EQ(Next(), Verdict::kSuspect);
  stable = {5'000, 10'000};
  EXPECT_EQ(Next(), Verdict::kFailed);
}

TEST_F(LateSeries, ConfirmNoFailureWhileAnOutageReachesStable) {
  canary = stable;
  Begin("errors > 99%");
  EXPECT_EQ(Next(), Verdict::kUndecided);
  canary = {9'000, 9'000};
  EXPECT_EQ(Next(), Verdict::kSuspect);
  canary = {6'000, 9'000};
  stable = {9'000, 9'000};
  EXPECT_EQ(Next(), Verdict::kSuspect);
  canary = stable;
  EXPECT_EQ(LooksUntilFailure(), 0);
}

TEST_F(LateSeries, ConfirmNoFailureWhileOnlyTheLatestWindowShowsTheOutage) {
  for (const Lack lack : {Lack::kNone, Lack::kTimeout}) {
    FailReviewsWith(Lack::kNone);
    stable_lately.reset();
    canary = stable;
    Begin("errors > 99%");
    EXPECT_EQ(Next(), Verdict::kUndecided);
    canary = {9'000, 9'000};
    EXPECT_EQ(Next(), Verdict::kSuspect);
    canary = {6'000, 9'000};
    stable_lately = {9'000, 9'000};
    EXPECT_EQ(Next(), Verdict::kSuspect);
    canary = {9'000, 9'000};
    lack_for = [lack](const Asked& asked) {
      return asked.is_review && asked.is_latest_window ? lack : Lack::kNone;
    };
    EXPECT_EQ(LooksUntilFailure(), 0) << NameOf(lack);
  }
}

TEST_F(LateSeries, BlameNoOutageOnTheCanaryIfTheReviewOfStableIsRefused) {
  canary = {6'000, 8'000};
  stable = {8'000, 8'000};
  lack_for = [](const Asked& asked) {
    return asked.is_review && asked.is_about_stable ? Lack::kRejected : Lack::kNone;
  };
  Begin("errors > 99%");
  EXPECT_EQ(LooksUntilFailure(), 0);
}

TEST_F(LateSeries, CostHarmThatBeginsLaterUnderALowerLimitOneLook) {
  canary = stable;
  Begin("errors > 99%");
  EXPECT_EQ(Next(), Verdict::kUndecided);
  canary = {5'000, 5'000};
  EXPECT_EQ(LooksUntilFailure(), 3);
}

TEST_F(LateSeries, SaveNoCanaryWhoseLongWindowsBecomeTooSlowToRead) {
  canary = stable;
  Begin("errors > 99%");
  EXPECT_EQ(Next(), Verdict::kUndecided);
  canary = {5'000, 5'000};
  EXPECT_EQ(Next(), Verdict::kSuspect);
  lack_for = [](const Asked& asked) {
    return asked.is_latest_window ? Lack::kNone : Lack::kTimeout;
  };
  EXPECT_EQ(LooksUntilFailure(), 3);
}

TEST_F(LateSeries, SaveNoCanaryThatLooksWellBeforeItsReviewIsDue) {
  canary = {5'000, 5'000};
  Begin("errors > 99%");
  EXPECT_EQ(Next(), Verdict::kSuspect);
  canary = stable;
  EXPECT_EQ(Next(10s), Verdict::kSuspect);
  EXPECT_EQ(Next(), Verdict::kFailed);
}

TEST_F(LateSeries, DelayNoVerdictUnderAnUpperLimitWhileThePastCannotBeRead) {
  stable = {};
  for (const Lack lack : {Lack::kTimeout, Lack::kDenied, Lack::kRejected, Lack::kBadReply}) {
    FailReviewsWith(lack);
    canary = {};
    Begin("errors < 1%");
    EXPECT_EQ(Next(), Verdict::kUndecided);
    canary = {5'000, 5'000};
    EXPECT_EQ(LooksUntilFailure(), 2) << NameOf(lack);
  }
}

TEST_F(LateSeries, DelayNoFirstVerdictUnderAnUpperLimit) {
  canary = {4'000, 5'000};
  stable = {};
  Begin("errors < 1%");
  EXPECT_EQ(LooksUntilFailure(), 1);
}

TEST_F(LateSeries, ConfirmNoLaterErrorsThatWereNeverThere) {
  stable = {};
  Begin("errors < 1%");
  EXPECT_EQ(Next(), Verdict::kUndecided);
  canary = {4'000, 50};
  EXPECT_EQ(LooksUntilFailure(), 0);
  canary.in_the_end = 4'000;
  EXPECT_EQ(LooksUntilFailure(), 2);
}

TEST_F(LateSeries, KeepTheCanarySuspectWhileThePastCannotBeRead) {
  canary = {5'000, 5'000};
  FailReviewsWith(Lack::kTimeout);
  Begin("errors > 99%");
  EXPECT_EQ(Next(), Verdict::kSuspect);
  EXPECT_EQ(Next(), Verdict::kSuspect);
  FailReviewsWith(Lack::kNone);
  EXPECT_EQ(Next(), Verdict::kFailed);
}

}  // namespace
}  // namespace deployment_controller::analysis

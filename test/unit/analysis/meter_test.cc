#include "analysis/meter.h"

#include <algorithm>
#include <vector>

#include "test/unit/analysis/samples.h"

namespace deployment_controller::analysis {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// Prometheus dates a scrape by its start and stores it at its end. So what it says about one moment
// can change from one query to the next.
class ArrivingScrapes : public testing::Test {
 protected:
  // The canary's counts as its first query finds them, then its second, and so on. The last stay.
  void Store(std::vector<Reading> counts) {
    counts_ = std::move(counts);
    times.clear();
  }

  Reading Read(const std::string& limit) { return NewMeter().Over(LimitOf(limit), 30s).canary; }
  Meter NewMeter() const { return {file, canary_, stable_, ask}; }

  ChecksFile file = SampleFile();
  std::vector<std::string> times;  // Those that the queries about the canary have named.
  const Ask ask = [this](const Question& question) -> Answer {
    const bool is_total = question.query.starts_with("total");
    if (question.query.find("stable") != std::string::npos) return {.number = 10'000};
    const Reading& counts = counts_[std::min(times.size(), counts_.size() - 1)];
    times.push_back(question.time);
    return {.lack = counts.lack,
            .number = is_total ? counts.total : counts.value,
            .time = question.time.empty() ? std::to_string(times.size()) : question.time};
  };

 private:
  const Subject canary_{"shop", "web", "canary"};
  const Subject stable_{"shop", "web", "stable"};
  std::vector<Reading> counts_;
};

TEST_F(ArrivingScrapes, GiveAFlawlessCanaryNoFailures) {
  Store({Counted(10'000, 10'000), Counted(9'700, 9'700)});
  EXPECT_EQ(Read("errors > 99.9%"), Counted(9'700, 9'700));
}

TEST_F(ArrivingScrapes, HideNoFailures) {
  Store({Counted(9'800, 10'000), Counted(9'996, 10'200)});
  EXPECT_EQ(Read("errors > 99%"), Counted(9'996, 10'200));
}

TEST_F(ArrivingScrapes, MakeNoShareLookLikeAPercentage) {
  Store({Counted(500, 500), Counted(1'000, 1'000)});
  EXPECT_EQ(Read("errors > 99%"), Counted(1'000, 1'000));
}

// The second of two pods gets its second scrape, and counts from then on.
TEST_F(ArrivingScrapes, DoNotSetTheErrorsOfTwoPodsAgainstTheRequestsOfOne) {
  for (const char* limit : {"errors < 1%", "errors < 2x"}) {
    Store({Counted(70, 10'000), Counted(140, 20'000)});
    EXPECT_EQ(Read(limit), Counted(140, 20'000)) << limit;
  }
}

TEST_F(ArrivingScrapes, LeaveACanaryThatFailsEveryRequestAt100Percent) {
  Store({Counted(85, 85), Counted(84.5, 84.5)});
  EXPECT_EQ(Read("errors < 10%"), Counted(84.5, 84.5));
  EXPECT_THAT(times, ElementsAre("", "1", "1", "1"));
}

TEST_F(ArrivingScrapes, AfterBothCountsAreTakenIn) {
  Store({Counted(50, 1'000), Counted(50, 1'000), Counted(55, 1'100)});
  EXPECT_EQ(Read("errors < 1%"), Counted(55, 1'100));
}

TEST_F(ArrivingScrapes, WithoutEndDoNotShieldABrokenCanary) {
  Store({Counted(500, 1'000), Counted(505, 1'010), Counted(510, 1'020), Counted(515, 1'030)});
  EXPECT_EQ(Read("errors > 99.9%"), Counted(515, 1'020));
}

TEST_F(ArrivingScrapes, CostNoQueryWhileTheCanaryIsWell) {
  Store({Counted(5, 1'000)});
  EXPECT_EQ(Read("errors < 1%"), Counted(5, 1'000));
  EXPECT_EQ(times.size(), 2);
  Store({Counted(1'000, 1'000)});
  EXPECT_EQ(Read("errors > 99%"), Counted(1'000, 1'000));
  EXPECT_EQ(times.size(), 2);
}

TEST_F(ArrivingScrapes, AreLookedForOnceInALook) {
  Store({Counted(85, 85), Counted(80, 80)});
  Meter meter = NewMeter();
  for (const char* limit : {"errors < 1%", "errors < 5%"}) {
    EXPECT_EQ(meter.Over(LimitOf(limit), 30s).canary, Counted(80, 80));
  }
  EXPECT_EQ(times.size(), 4);
}

TEST_F(ArrivingScrapes, AreNotAssumedIfTheRecountFails) {
  Store({Counted(85, 85), Counted(85, 85), {Lack::kTimeout}});
  EXPECT_EQ(Read("errors < 1%"), Counted(85, 85));
}

TEST_F(ArrivingScrapes, DoNotComeBetweenTwoRatiosThatShareTheirTotal) {
  file = *ParseChecksFile("checks.yaml", R"(
prometheus: {url: "http://127.0.0.1:1"}
checks:
  quick: {bad: quick $pods $window, total: total $pods $window}
  good: {bad: good $pods $window, total: total $pods $window}
)");
  const Reading before = Counted(9'990, 10'000);
  Store({before, before, before, Counted(9'700, 9'700)});
  Meter meter = NewMeter();
  EXPECT_EQ(meter.Over(LimitOf("quick > 99%"), 30s).canary, before);
  EXPECT_EQ(meter.Over(LimitOf("good > 99.9%"), 30s).canary, Counted(9'700, 9'700));
}

TEST_F(ArrivingScrapes, DoNotComeBetweenTwoRatiosThatShareTheirErrors) {
  file = *ParseChecksFile("checks.yaml", R"(
prometheus: {url: "http://127.0.0.1:1"}
checks:
  of-all: {bad: bad $pods $window, total: total $pods $window}
  of-some: {bad: bad $pods $window, total: total some $pods $window}
)");
  Store({Counted(1, 1'000), Counted(1, 1'000), Counted(2, 2'000)});
  Meter meter = NewMeter();
  EXPECT_EQ(meter.Over(LimitOf("of-all < 1%"), 30s).canary, Counted(1, 1'000));
  EXPECT_EQ(meter.Over(LimitOf("of-some < 1%"), 30s).canary, Counted(2, 2'000));
  EXPECT_THAT(times, ElementsAre("", "1", "", "3"));
}

}  // namespace
}  // namespace deployment_controller::analysis

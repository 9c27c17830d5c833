#include "test/unit/analysis/samples.h"

namespace deployment_controller::analysis {
namespace {

TEST(ParseLimits, ReadsEachFormHoweverItIsSpaced) {
  const auto limits = ParseLimits(" Error-Rate<.5 %,\r\nlatency\t< 1.5X\nmargin > -2,");
  ASSERT_TRUE(limits);
  ASSERT_EQ(limits->size(), 3);
  EXPECT_EQ((*limits)[0].ToString(), "error-rate < .5%");
  EXPECT_DOUBLE_EQ((*limits)[0].Bound(), 0.005);
  EXPECT_EQ((*limits)[1].ToString(), "latency < 1.5x");
  EXPECT_TRUE((*limits)[1].relative());
  EXPECT_FALSE((*limits)[2].upper);
  EXPECT_EQ((*limits)[2].Bound(), -2);
}

TEST(ParseLimits, TakesADurationForItsSeconds) {
  for (const auto& [text, seconds] :
       {std::pair("300ms", 0.3), {"300 MS", 0.3}, {"1m30s", 90}, {"5m", 300}, {"1d", 86400}}) {
    EXPECT_DOUBLE_EQ(LimitOf(std::string("v < ") + text).Bound(), seconds) << text;
  }
}

TEST(ParseLimits, ReadsParametersHoweverTheyAreSeparated) {
  const auto limits = ParseLimits("Ratio (Total = Orders:all,\n bad=5..)<1%, a() > 1");
  ASSERT_TRUE(limits);
  ASSERT_EQ(limits->size(), 2);
  EXPECT_EQ((*limits)[0].ToString(), "ratio(bad=5.. total=Orders:all) < 1%");
  EXPECT_EQ((*limits)[1].ToString(), "a > 1");
}

TEST(ParseLimits, QuotesTheMistakeAndSaysWhatIsWanted) {
  std::string many;
  for (size_t count = 0; count <= kMostLimits; ++count) many += "a < 1,";
  const std::pair<std::string, const char*> cases[] = {
      {" , ", "write none"},
      {"errors", "\"errors\", but a check is a name, < or >"},
      {"error rate < 1", "a check is a name"},
      {"a\"} < 1", "a check is a name"},
      {std::string(64, 'a') + " < 1", "a check is a name"},
      {"errors < 1,5%", "\"5%\", but a comma ends a check"},
      {"errors <= 1%", "without ="},
      {"memory < 300Mi", "\"memory < 300Mi\", but its limit must be a number (0.3), a duration"},
      {"latency < -3s", "must be a number"},
      {"latency < 1 30s", "must be a number"},
      {"latency < 1 .5s", "must be a number"},
      {"cpu < 5 00m", "must be a number"},
      {"cpu < 500m", "m stands for minutes"},
      {"memory < 64M", "m stands for minutes"},
      {"r(a=b < 1", "closing parenthesis"},
      {"r(a) < 1", "NAME=VALUE"},
      {"r(a= b=c) < 1", "NAME=VALUE"},
      {"r(a=b A=c) < 1", "gives a twice"},
      {"r(a=b{c) < 1", "the value of a must be"},
      {"r(a=\"b\") < 1", "the value of a must be"},
      {"r(a=" + std::string(129, 'b') + ") < 1", "up to 128"},
      {"r(a=1 b=1 c=1 d=1 e=1 f=1 g=1 h=1 i=1) < 1", "more than 8 parameters"},
      {"latency <", "must be a number"},
      {"latency < nan", "must be a number"},
      {"latency < 1e3", "must be a number"},
      {"latency < 1; errors < 2", "Separate checks with commas"},
      {"latency < " + std::string(21, '1'), "must be a number"},
      {"latency < 0x", "more than 0"},
      {many, "21 checks, and the limit is 20"},
      {"a < 1" + std::string(kLongestAnnotation, ' '), "longer than 2048 bytes"},
  };
  for (const auto& [text, want] : cases) {
    const auto limits = ParseLimits(text);
    ASSERT_FALSE(limits) << text;
    EXPECT_THAT(limits.error().message, HasSubstr(want));
  }
}

TEST(LimitsOf, RefusesAQueryThatWouldFindTooFewErrors) {
  const ChecksFile file = *ParseChecksFile("checks.yaml", R"(
prometheus: {url: "http://127.0.0.1:1"}
checks:
  exact: {bad: 'increase(a{pod = "$pods"}[$window])', total: 'increase(b{pod=~"$pods"}[$window])'}
  mixed: {bad: 'rate(a{pod=~"$pods"}[$window])', total: 'increase(b{pod=~"$pods"}[$window])'}
  sound: {bad: 'increase(a{s=~"$namespace-$services-.*"}[$window])', total: 'increase(b{pod=~"$pods"}[$window])'}
)");
  EXPECT_THAT(file.LimitsOf("exact < 1%").error().message, HasSubstr("a pattern needs =~"));
  EXPECT_THAT(file.LimitsOf("mixed < 1%").error().message, HasSubstr("takes a rate"));
  EXPECT_TRUE(file.LimitsOf("sound < 1%"));
}

TEST(LimitsOf, RefusesWhatTheFileCannotAnswer) {
  const ChecksFile file = SampleFile();
  EXPECT_TRUE(file.LimitsOf("errors < 0.5, errors < 3x, latency < 250"));
  EXPECT_EQ(file.LimitsOf("errors < 1%, happiness > 3").error().message,
            "it has the check \"happiness > 3\", but the daemon's checks file defines only errors, "
            "gateway, latency, overall, own, smoothed");
  EXPECT_TRUE(file.LimitsOf("own(metric=a code=b-c) < 1, overall < 1"));
  for (const auto& [text, want] :
       {std::pair("own < 1", "written as own(metric=VALUE code=VALUE)"),
        {"own(metric=a kode=b) < 1", "written as own("},
        {"own(metric=theirs-ours code=b) < 1", "the value of metric does not suit"},
        {"latency(a=b) < 1", "has no parameters"},
        {"errors < 10ms", "cannot be a duration"},
        {"overall < 2x", "neither $pods nor $services"}}) {
    EXPECT_THAT(file.LimitsOf(text).error().message, HasSubstr(want));
  }
  EXPECT_THAT(*file.LimitsOf("overall < 2x, errors < 1%", /*lenient=*/true),
              testing::ElementsAre(LimitOf("errors < 1%")));
  for (const char* text : {"errors < 5", "errors < 0%", "errors > 100%"}) {
    EXPECT_THAT(file.LimitsOf(text).error().message, HasSubstr("less than 100%")) << text;
  }
}

}  // namespace
}  // namespace deployment_controller::analysis

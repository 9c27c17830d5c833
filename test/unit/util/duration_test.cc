#include "kube/util/duration.h"

#include <gtest/gtest.h>

namespace kube {
namespace {

using namespace std::chrono_literals;

TEST(ParseDuration, ReadsWhatGoWrites) {
  const std::pair<const char*, Duration> cases[] = {
      {"0", 0s},
      {"-0", 0s},
      {"15s", 15s},
      {"1m30s", 90s},
      {"1.5h", 90min},
      {".5s", 500ms},
      {"2.s", 2s},
      {"+3ms", 3ms},
      {"-1m1ns", -(1min + 1ns)},
      {"7us", 7us},
      {"7\u00b5s", 7us},
      {"1s1s", 2s},
      {"0.3333333333333333333333333h", 20min - 1ns},
      {"9223372036854775807ns", Duration::max()},
  };
  for (const auto& [text, want] : cases) {
    SCOPED_TRACE(text);
    const Result<Duration> parsed = ParseDuration(text);
    ASSERT_TRUE(parsed) << parsed.error().message;
    EXPECT_EQ(parsed->count(), want.count());
  }
}

TEST(ParseDuration, RefusesTheRestAndQuotesIt) {
  for (const std::string text :
       {"", "-", "15", "s", ".s", "1d", "1 s", "1s ", "1..5s", "1e3s", "1m-3s",
        "9223372036854775808ns", "2562048h", "2562047h2562047h", "99999999999999999999999s"}) {
    const Result<Duration> parsed = ParseDuration(text);
    ASSERT_FALSE(parsed) << text;
    EXPECT_TRUE(parsed.error().message.starts_with('"' + text + '"')) << parsed.error().message;
  }
}

TEST(FormatDuration, WritesAsGoDoes) {
  const std::pair<Duration, const char*> cases[] = {
      {0s, "0s"},
      {1ns, "1ns"},
      {1500ns, "1.5\u00b5s"},
      {20ms, "20ms"},
      {90s, "1m30s"},
      {1h, "1h0m0s"},
      {-1050ms, "-1.05s"},
      {Duration::min(), "-2562047h47m16.854775808s"},
  };
  for (const auto& [duration, want] : cases) EXPECT_EQ(FormatDuration(duration), want);
}

}  // namespace
}  // namespace kube

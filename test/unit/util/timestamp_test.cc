#include "kube/api/timestamp.h"

#include <gtest/gtest.h>

namespace kube::api {
namespace {

using namespace std::chrono_literals;

constexpr Timestamp kMoment(1'700'000'000s);

TEST(Timestamp, IsWrittenInUtc) {
  EXPECT_EQ(FormatTimestamp(kMoment), "2023-11-14T22:13:20Z");
  EXPECT_EQ(FormatMicroTime(kMoment + 42us + 999ns), "2023-11-14T22:13:20.000042Z");
}

TEST(Timestamp, IsReadInAnyZone) {
  for (const char* text : {"2023-11-14T22:13:20Z", "2023-11-14T22:13:20.999999Z",
                           "2023-11-15T03:43:20+05:30", "2023-11-14T14:13:20-08:00"}) {
    EXPECT_TRUE(ParseTimestamp(text) == kMoment) << text;
  }
  for (const char* text :
       {"", "2023-11-14", "2023-11-14T22:13:20", "2023-13-14T22:13:20Z", "2023-11-14T22:13:20Z!"}) {
    EXPECT_FALSE(ParseTimestamp(text)) << text;
  }
}

}  // namespace
}  // namespace kube::api

#include "kube/util/error_handlers.h"

#include <gtest/gtest.h>

#include "test/support/scripted/log_capture.h"

namespace kube {
namespace {

using namespace std::chrono_literals;

TEST(HandleError, CallsEachHandlerInTurnWithTheCallSite) {
  std::string calls;
  const auto note = [&calls](const std::string& name) -> ErrorHandler {
    return [&calls, name](const Error& error, CallSite site) {
      calls += name + error.message + std::to_string(site.line) + ' ';
    };
  };
  const std::vector<ErrorHandler> defaults = SetErrorHandlers({note("first:"), note("second:")});
  const std::string line = std::to_string(__LINE__ + 1);
  HandleError({.message = "oops:"});
  SetErrorHandlers(defaults);

  EXPECT_EQ(defaults.size(), 2U);
  EXPECT_EQ(calls, "first:oops:" + line + " second:oops:" + line + ' ');
}

TEST(LogErrors, CountsARepeatSoonAndThenOnceAMinute) {
  ManualClock clock;
  const test::LogCapture log;
  const ErrorHandler handler = LogErrors(clock);
  for (int second = 0; second < 90; ++second, clock.Advance(1s)) {
    handler({.message = "down"}, CallSite("pkg/caller.cc", 1));
    if (second == 2) handler({.message = "two\nlines"}, CallSite("other.cc", 1));
  }
  EXPECT_EQ(log.text(),
            "caller.cc: down\nother.cc: two\\nlines\ncaller.cc: down (repeated 5 times)\n"
            "caller.cc: down (repeated 60 times)\n");
}

TEST(LogErrors, GivesALaterFaultNoCountFromAnEarlierOne) {
  ManualClock clock;
  const test::LogCapture log;
  const ErrorHandler handler = LogErrors(clock);
  for (int fault = 0; fault < 2; ++fault, clock.Advance(1h)) {
    for (int i = 0; i < 3; ++i) handler({.message = "down"}, CallSite("caller.cc", 1));
  }
  EXPECT_EQ(log.text(), "caller.cc: down\ncaller.cc: down\n");
}

TEST(ThrottleErrors, SpacesErrorsOut) {
  const ErrorHandler handler = ThrottleErrors(1ms);
  const SteadyTime began = SystemClock().Steady();
  for (int i = 0; i < 6; ++i) handler({}, CallSite());
  EXPECT_GE(SystemClock().Steady() - began, 5ms);
}

}  // namespace
}  // namespace kube

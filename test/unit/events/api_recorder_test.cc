#include "kube/events/api_recorder.h"

#include <gtest/gtest.h>

#include <latch>
#include <vector>

#include "kube/util/error_handlers.h"
#include "kube/util/wait.h"

namespace kube::events {
namespace {

using namespace std::chrono_literals;
using enum ErrorCode;

TEST(WriteEvent, PatchesWhatExistsAndCreatesWhatDoesNot) {
  const struct {
    const char* name;
    bool sent_before;
    Result<void> patch, create;
    const char* want_calls;
    bool want_success;
  } cases[] = {
      {"a new one", false, {}, {}, "create;", true},
      {"a create that was sent twice", false, {}, Error{kAlreadyExists}, "create;", true},
      {"a refused create", false, {}, Error{kForbidden}, "create;", false},
      {"a repeat", true, {}, {}, "patch;", true},
      {"a repeat of one that expired", true, Error{kNotFound}, {}, "patch;create;", true},
      {"a refused patch", true, Error{kUnavailable}, {}, "patch;", false},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    std::string calls;
    const EventApi api{.create = [&](auto&&...) { return calls += "create;", c.create; },
                       .patch = [&](auto&&...) { return calls += "patch;", c.patch; }};
    EXPECT_EQ(bool(WriteEvent(api, {.sent_before = c.sent_before}, {})), c.want_success);
    EXPECT_EQ(calls, c.want_calls);
  }
}

TEST(RetryDelay, RetriesOnlyWhatMayPass) {
  EXPECT_EQ(RetryDelay({kUnavailable}, 1), 250ms);
  EXPECT_EQ(RetryDelay({kTimeout}, 11), 10s);
  EXPECT_EQ(RetryDelay({kUnavailable}, 12), std::nullopt);
  EXPECT_EQ(RetryDelay({.code = kTooManyRequests, .retry_after = 3s}, 1), 3s);
  EXPECT_EQ(RetryDelay({.code = kServerError, .retry_after = 1s}, 1), 1s);
  EXPECT_EQ(RetryDelay({kForbidden}, 1), std::nullopt);
  EXPECT_EQ(RetryDelay({kCancelled}, 1), std::nullopt);
}

TEST(ApiRecorder, DeliversInOrderAndMakesMessagesPrintable) {
  std::vector<std::string> messages;
  std::latch delivered(3);
  const auto write = [&](const Event& event, const std::stop_token&) {
    messages.push_back(event.last.message + " x" + std::to_string(event.count));
    delivered.count_down();
    return Result<void>();
  };
  ApiRecorder recorder({write, write});
  for (const char* message : {"up", "two\nlines", "up"}) {
    recorder.Record({"ns", "web"}, Type::kNormal, "Reason", message);
  }
  delivered.wait();
  recorder.Stop();
  EXPECT_EQ(messages, (std::vector<std::string>{"up x1", "two\\nlines x1", "up x2"}));
}

TEST(ApiRecorder, DropsWhatOverflowsRatherThanWaitForTheServer) {
  std::vector<std::string> errors;
  const auto handlers =
      SetErrorHandlers({[&](const Error& error, CallSite) { errors.push_back(error.message); }});
  std::latch all_recorded(1);
  std::latch queue_delivered(ApiRecorder::kQueueLength);
  size_t writes = 0;
  const auto write = [&](auto&&...) {
    all_recorded.wait();
    if (++writes <= ApiRecorder::kQueueLength) queue_delivered.count_down();
    return Result<void>();
  };
  ApiRecorder recorder({write, write});
  for (size_t i = 0; i < ApiRecorder::kQueueLength + 100; ++i) {
    recorder.Record({"ns", std::to_string(i)}, Type::kNormal, "Reason", "message");
  }
  all_recorded.count_down();
  queue_delivered.wait();
  recorder.Stop();
  SetErrorHandlers(handlers);

  EXPECT_EQ(writes, ApiRecorder::kQueueLength);
  EXPECT_EQ(errors.at(0), "dropped Events: too many waiting");
}

TEST(ApiRecorder, StopEndsARequestThatHangs) {
  std::latch sending(1);
  bool cancelled = false;
  const auto hang = [&](const Event&, const std::stop_token& stop) -> Result<void> {
    sending.count_down();
    cancelled = !wait::Sleep(1h, stop);
    return Error{kCancelled};
  };
  ApiRecorder recorder({hang, hang});
  recorder.Record({"ns", "web"}, Type::kNormal, "Reason", "first");
  recorder.Record({"ns", "web"}, Type::kNormal, "Reason", "second");
  sending.wait();
  recorder.Stop();
  EXPECT_TRUE(cancelled);
}

}  // namespace
}  // namespace kube::events

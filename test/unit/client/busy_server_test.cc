// Reads that the server answers with 429.

#include <gtest/gtest.h>

#include <atomic>

#include "kube/client/client.h"
#include "kube/client/internal/retry_delays.h"
#include "test/support/scripted/outcome.h"
#include "test/support/scripted/scripted_server.h"
#include "test/unit/client/wire_samples.h"

namespace kube::client {
namespace {

using namespace std::chrono_literals;

TEST(RetryDelays, ObeyTheServerWithinTheBudget) {
  const struct {
    const char* name;
    ErrorCode code;
    std::chrono::seconds retry_after;
    Duration budget;
    std::vector<Duration> want;
  } cases[] = {
      {"waits as long as it is told", ErrorCode::kTooManyRequests, 3s, 9s, {3s, 3s, 3s}},
      {"backs off if it is told nothing",
       ErrorCode::kTooManyRequests,
       0s,
       6s,
       {100ms, 200ms, 400ms, 800ms, 1600ms, 2s}},
      {"does not begin a wait that is too long", ErrorCode::kTooManyRequests, 8s, 5s, {}},
      {"does nothing without a budget", ErrorCode::kTooManyRequests, 0s, 0s, {}},
      {"leaves other errors to the caller", ErrorCode::kServerError, 1s, 9s, {}},
  };
  for (const auto& c : cases) {
    internal::RetryDelays delays(c.budget);
    std::vector<Duration> got;
    while (const auto delay = delays.After({.code = c.code, .retry_after = c.retry_after})) {
      got.push_back(*delay);
    }
    EXPECT_EQ(got, c.want) << c.name;
  }
}

// Serves a list of the pages "a" and "b", and answers its second request with 429.
class BusyServer : public testing::Test {
 protected:
  static constexpr api::Resource kResource{"", "v1", "pods", "Pod", api::Encoding::kProtobuf};

  Result<api::ResourceVersion> List(const ListOptions& options) {
    return client_.List({kResource}, options, [this](std::string_view item) {
      items_ += item;
      return Result<void>();
    });
  }

  void Serve(const test::SeenRequest& request, test::Peer& peer) {
    using test::Bytes;
    if (++requests_ == 2)
      return peer.Reply(429, "busy", "Retry-After: " + std::to_string(retry_after_) + "\r\n");
    const bool last = request.target.find("continue") != std::string::npos;
    peer.Reply(200, test::Enveloped(Bytes(1, Bytes(2, "9") + Bytes(3, last ? "" : "next")) +
                                    Bytes(2, last ? "b" : "a")));
  }

  std::atomic<int> requests_ = 0;
  std::atomic<int> retry_after_ = 0;
  std::string items_;
  const test::ScriptedServer server_{std::bind_front(&BusyServer::Serve, this)};
  const Client client_ = *Client::Connect(
      {.server = server_.Url(), .ca = {.data = test::ClusterAuthority().certificate}});
};

TEST_F(BusyServer, AListAsksForTheSamePageAgain) {
  int retries = 0;
  ASSERT_TRUE(test::Succeeds(List({.on_retry = [&](const Error&) { ++retries; }})));
  EXPECT_EQ(items_, "ab");
  EXPECT_EQ(retries, 1);
  EXPECT_EQ(server_.requests().at(2).target, "/api/v1/pods?limit=500&continue=next");
}

TEST_F(BusyServer, AListMayChooseNotToWait) {
  EXPECT_TRUE(test::FailsWith(List({.retry_429_for = 0s}), ErrorCode::kTooManyRequests));
  EXPECT_EQ(requests_, 2);
}

TEST_F(BusyServer, AStopEndsTheWait) {
  retry_after_ = 30;
  const std::stop_source stop;
  const auto listed =
      List({.stop = stop.get_token(), .on_retry = [&](const Error&) { stop.request_stop(); }});
  EXPECT_TRUE(test::FailsWith(listed, ErrorCode::kCancelled));
  EXPECT_EQ(requests_, 2);
}

TEST_F(BusyServer, A429FromTheCallbackRepeatsNoItem) {
  const auto listed = client_.List({kResource}, {}, [](std::string_view) -> Result<void> {
    return Error{ErrorCode::kTooManyRequests, "from another call", 429};
  });
  EXPECT_TRUE(test::FailsWith(listed, ErrorCode::kTooManyRequests, "from another call"));
  EXPECT_EQ(requests_, 1);
}

TEST_F(BusyServer, AGetIsSentAgain) {
  requests_ = 1;
  EXPECT_TRUE(test::Succeeds(client_.Get({kResource, "ns", "a"})));
  EXPECT_EQ(server_.requests().size(), 2U);
}

TEST_F(BusyServer, AGetWaitsNoLongerThanItsCallerAllows) {
  retry_after_ = 20;
  for (const CallOptions& options :
       {CallOptions{.retry_429_for = 0s}, CallOptions{.timeout = 10s}}) {
    requests_ = 1;
    const auto reply = client_.GetPath("/version", options);
    ASSERT_TRUE(test::FailsWith(reply, ErrorCode::kTooManyRequests));
    EXPECT_EQ(reply.error().retry_after, 20s);
  }
}

}  // namespace
}  // namespace kube::client

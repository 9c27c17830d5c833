// Requests, replies and streams.

#include <latch>
#include <semaphore>

#include "kube/client/internal/limits.h"
#include "kube/io/byte_size.h"
#include "test/unit/transport/contract.h"

namespace kube::client::internal {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

void SendOneChunkAndFallSilent(const SeenRequest& /*request*/, Peer& peer) {
  peer.BeginChunks();
  peer.Chunk("event");
  peer.AwaitHangUp();
}

TEST_P(TransportContract, CarriesEachMethodWithItsPathAndBody) {
  const ScriptedServer server(Always(201, "made\0!"s));
  const auto transport = Open({.server = server.Url() + "/prefix/"});
  const std::string large = "k8s\0"s + std::string(1'500'000, 'x');
  for (const std::string method : {"POST", "GET", "PUT", "PATCH", "DELETE"}) {
    SCOPED_TRACE(method);
    const std::string body = method == "GET" ? "" : large;
    const auto reply =
        Fetch(*transport, {.method = method, .path = "/a%2Fb?q=x%3Dy&r=1", .body = body});
    ASSERT_TRUE(Succeeds(reply));
    EXPECT_EQ(reply->head.status, 201);
    EXPECT_EQ(reply->body, "made\0!"s);

    const SeenRequest seen = server.requests().back();
    EXPECT_EQ(seen.method, method);
    EXPECT_EQ(seen.target, "/prefix/a%2Fb?q=x%3Dy&r=1");
    EXPECT_TRUE(seen.body == body);
    EXPECT_EQ(seen.Header("expect"), "");
    EXPECT_EQ(seen.Header("accept-encoding"), "identity");
  }
}

TEST_P(TransportContract, KeepsRepeatedHeadersApart) {
  const ScriptedServer server(
      Always(429, "", "retry-after: 7\r\nWarning: 299 - \"a, b\"\r\nWarning: 299 - \"c\"\r\n"));
  const auto reply =
      Fetch(*Open(server),
            {.method = "PATCH",
             .path = "/",
             .headers = {{"Group", "one, two"}, {"Group", "three"}, {"Content-Type", "a/b"}},
             .body = "{}"});
  ASSERT_TRUE(Succeeds(reply));
  EXPECT_EQ(server.requests().at(0).Header("group"), "one, two|three");
  EXPECT_EQ(server.requests().at(0).Header("content-type"), "a/b");
  EXPECT_EQ(reply->head.retry_after, "7");
  EXPECT_EQ(reply->head.warnings, (std::vector{"299 - \"a, b\""s, "299 - \"c\""s}));
}

TEST_P(TransportContract, KeepsOnlySoManyWarnings) {
  std::string warnings;
  for (size_t i = 0; i <= kMaxWarningsPerReply; ++i) warnings += "Warning: 299 - \"a\"\r\n";
  const ScriptedServer server(Always(200, "", warnings));
  const auto reply = Fetch(*Open(server));
  ASSERT_TRUE(Succeeds(reply));
  EXPECT_EQ(reply->head.warnings.size(), kMaxWarningsPerReply);
}

TEST_P(TransportContract, RefusesHeadersAndTrailersPastTheLimit) {
  if (GetParam().name == "cpprest") GTEST_SKIP() << "cpprestsdk shows no header before the last";
  std::string lines;
  while (lines.size() < io::kMebibyte) lines += "Padding: " + std::string(1000, 'a') + "\r\n";
  for (const char* start :
       {"HTTP/1.1 200 OK\r\n", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n"}) {
    SCOPED_TRACE(start);
    const ScriptedServer server([&](const SeenRequest&, Peer& peer) {
      peer.Write(start + lines);
      peer.Drop();
    });
    EXPECT_TRUE(FailsWith(Fetch(*Open(server)), ErrorCode::kUnavailable, "limit of 256 KiB"));
  }
}

TEST_P(TransportContract, FollowsNoRedirect) {
  const ScriptedServer elsewhere(Always(200, ""));
  const ScriptedServer server(Always(302, "", "Location: " + elsewhere.Url() + "/\r\n"));
  const auto reply = Fetch(*Open(server));
  ASSERT_TRUE(Succeeds(reply));
  EXPECT_EQ(reply->head.status, 302);
  EXPECT_TRUE(elsewhere.requests().empty());
}

TEST_P(TransportContract, ObeysContentEncoding) {
  // `head -c 40000 /dev/zero | gzip -9n`, which is more than one buffer once it is unpacked.
  const std::string packed =
      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xed\xc1\x31\x01\x00\x00\x00\xc2"s
      "\xa0\xf5\x4f\xed\x65\x0b\xa0"s +
      std::string(38, '\0') + "\x80\x1b\x79\x44\xa9\xe6\x40\x9c\x00\x00"s;
  const ScriptedServer server(Always(200, packed, "Content-Encoding: gzip\r\n"));
  const auto reply = Fetch(*Open(server));
  ASSERT_TRUE(Succeeds(reply));
  EXPECT_TRUE(reply->body == std::string(40'000, '\0')) << reply->body.size();
}

TEST_P(TransportContract, HandsOverEachChunkBeforeTheNextIsSent) {
  std::counting_semaphore<> received(0);
  const ScriptedServer server([&](const SeenRequest&, Peer& peer) {
    peer.BeginChunks();
    for (const char* chunk : {"a", "b", "c"}) {
      peer.Chunk(chunk);
      if (!received.try_acquire_for(20s)) return peer.Drop();
    }
    peer.Chunk("");
  });
  std::string body;
  const auto caller = std::this_thread::get_id();
  EXPECT_TRUE(Succeeds(Open(server)->Send({.path = "/"}, OnBody([&](std::string_view bytes) {
                                            EXPECT_EQ(std::this_thread::get_id(), caller);
                                            body += bytes;
                                            received.release();
                                            return Result<void>();
                                          }))));
  EXPECT_EQ(body, "abc");
}

// Records that one read has fetched together must not wait for more to arrive.
TEST_P(TransportContract, HandsOverAWholeBurstOfSmallRecordsBeforeASilence) {
  constexpr size_t kChunks = 300;
  std::latch sent(1);
  std::binary_semaphore received(0);
  const ScriptedServer server([&](const SeenRequest&, Peer& peer) {
    peer.BeginChunks();
    // A record that holds only a chunk's length, or only its end, gives the receiver nothing.
    for (size_t i = 0; i < kChunks; ++i) {
      for (const char* record : {"1\r\n", "x", "\r\n"}) peer.Write(record);
    }
    sent.count_down();
    if (!received.try_acquire_for(20s)) return peer.Drop();
    peer.Chunk("");
  });
  std::string body;
  EXPECT_TRUE(Succeeds(Open(server)->Send({.path = "/"}, OnBody([&](std::string_view bytes) {
                                            sent.wait();
                                            body += bytes;
                                            if (body.size() == kChunks) received.release();
                                            return Result<void>();
                                          }))));
  EXPECT_EQ(body, std::string(kChunks, 'x'));
}

// The server sends each piece only when the one before has been handed over, so the transport
// finds nothing to read each time.
TEST_P(TransportContract, HandsOverABulkReplyThatComesSlowly) {
  std::counting_semaphore<> received(0);
  const ScriptedServer server([&](const SeenRequest&, Peer& peer) {
    peer.BeginChunks();
    peer.Chunk(std::string(io::kMebibyte, 'x'));
    for (const char* chunk : {"a", "b", "c", ""}) {
      if (!received.try_acquire_for(20s)) return peer.Drop();
      peer.Chunk(chunk);
    }
  });
  std::string body;
  EXPECT_TRUE(Succeeds(
      Open(server)->Send({.path = "/", .is_bulk = true}, OnBody([&](std::string_view bytes) {
                           body += bytes;
                           if (body.size() >= io::kMebibyte) received.release();
                           return Result<void>();
                         }))));
  EXPECT_TRUE(body == std::string(io::kMebibyte, 'x') + "abc") << body.size();
}

TEST_P(TransportContract, AStopOrATimeoutEndsABulkReplyThatFallsSilent) {
  const ScriptedServer server([](const SeenRequest&, Peer& peer) {
    peer.BeginChunks();
    peer.Chunk(std::string(io::kMebibyte, 'x'));
    peer.AwaitHangUp();
  });
  const auto transport = Open(server);
  EXPECT_TRUE(FailsWith(
      Fetch(*transport, {.path = "/", .limits = {.idle_timeout = 100ms}, .is_bulk = true}),
      ErrorCode::kTimeout, "was silent for 100ms"));

  size_t heard = 0;
  std::binary_semaphore heard_all(0);
  std::stop_source stop;
  const std::jthread stopper([&] {
    if (heard_all.try_acquire_for(20s)) stop.request_stop();
  });
  const Receiver counting = OnBody([&](std::string_view bytes) {
    heard += bytes.size();
    if (heard == io::kMebibyte) heard_all.release();
    return Result<void>();
  });
  const CallLimits limits{.stop = stop.get_token(), .deadline = SystemClock().Steady() + 20s};
  EXPECT_TRUE(FailsWith(transport->Send({.path = "/", .limits = limits, .is_bulk = true}, counting),
                        ErrorCode::kCancelled));
  EXPECT_LT(SystemClock().Steady(), limits.deadline) << "The stop did not wake the transport.";
}

TEST_P(TransportContract, AStopEndsASilentStreamAndClosesIt) {
  std::latch heard(1);
  std::latch hung_up(1);
  const ScriptedServer server([&](const SeenRequest& request, Peer& peer) {
    SendOneChunkAndFallSilent(request, peer);
    hung_up.count_down();
  });
  std::stop_source stop;
  const std::jthread stopper([&] {
    heard.wait();
    stop.request_stop();
  });
  const auto transport = Open(server);
  const auto outcome =
      transport->Send({.path = "/", .limits = {stop.get_token()}}, OnBody([&](std::string_view) {
                        heard.count_down();
                        return Result<void>();
                      }));
  EXPECT_TRUE(FailsWith(outcome, ErrorCode::kCancelled));
  hung_up.wait();
}

TEST_P(TransportContract, SendsNothingAfterAStop) {
  const ScriptedServer server(Always(200, ""));
  std::stop_source stop;
  stop.request_stop();
  EXPECT_TRUE(FailsWith(Fetch(*Open(server), {.path = "/", .limits = {stop.get_token()}}),
                        ErrorCode::kCancelled));
  EXPECT_TRUE(server.requests().empty());
}

TEST_P(TransportContract, GivesUpOnSilence) {
  const ScriptedServer server(SendOneChunkAndFallSilent);
  const auto transport = Open(server);
  EXPECT_TRUE(FailsWith(Fetch(*transport, {.path = "/", .limits = {.idle_timeout = 100ms}}),
                        ErrorCode::kTimeout, "was silent for 100ms"));
  EXPECT_TRUE(FailsWith(
      Fetch(*transport, {.path = "/", .limits = {.deadline = SystemClock().Steady() + 100ms}}),
      ErrorCode::kTimeout, "did not answer in time"));
}

TEST_P(TransportContract, ReturnsTheReceiversErrorOrException) {
  const ScriptedServer server(SendOneChunkAndFallSilent);
  const auto transport = Open(server);
  const Receiver refusing = OnBody([](std::string_view) {
    return Error{ErrorCode::kMalformed, "mine"};
  });
  EXPECT_TRUE(FailsWith(transport->Send({.path = "/"}, refusing), ErrorCode::kMalformed, "mine"));
  const Receiver throwing =
      OnBody([](std::string_view) -> Result<void> { throw std::domain_error("mine"); });
  EXPECT_THROW((void)transport->Send({.path = "/"}, throwing), std::domain_error);
}

TEST_P(TransportContract, ABrokenReplyIsAnError) {
  const std::string chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
  for (const std::string& reply :
       {""s, "SSH-2.0\r\n\r\n"s, "HTTP/1.1 200 OK\r\nContent-Le"s,
        "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"s, chunked + "4\r\nhalf\r\n",
        chunked + "9\r\nhalf", chunked + "-1\r\nxx\r\n0\r\n\r\n", chunked + "zz\r\n"}) {
    SCOPED_TRACE(reply);
    const ScriptedServer server([&](const SeenRequest&, Peer& peer) {
      peer.Write(reply);
      peer.Drop();
    });
    EXPECT_TRUE(FailsWith(Fetch(*Open(server)), ErrorCode::kUnavailable, "127.0.0.1"));
  }
}

}  // namespace
}  // namespace kube::client::internal

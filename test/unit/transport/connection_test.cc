// Reuse, loss and the write gate.

#include <atomic>
#include <latch>

#include "test/unit/transport/contract.h"

namespace kube::client::internal {
namespace {

HttpRequest WriteTo(std::string path) {
  return {.method = "POST", .path = std::move(path), .body = "{}"};
}

// Takes the first request for "/lost", and drops the connection without a reply.
ScriptedServer::Script LosingOneReply() {
  return [lost = std::make_shared<std::atomic<bool>>()](const SeenRequest& request, Peer& peer) {
    if (request.target == "/lost" && !lost->exchange(true)) return peer.Drop();
    peer.Reply(200, "");
  };
}

TEST_P(TransportContract, SuccessiveRequestsShareOneConnection) {
  const ScriptedServer server(Always(409, "refused"));
  const auto transport = Open(server);
  for (int i = 0; i < 20; ++i) {
    ASSERT_TRUE(Succeeds(i % 2 == 0 ? Fetch(*transport) : Fetch(*transport, WriteTo("/"))));
    EXPECT_EQ(server.requests().back().connection, 0U);
  }
}

TEST_P(TransportContract, RequestsRunSideBySide) {
  constexpr int kCallers = 4;
  std::latch all_arrived(kCallers);
  const ScriptedServer server([&](const SeenRequest& request, Peer& peer) {
    all_arrived.arrive_and_wait();
    peer.Reply(200, request.target);
  });
  const auto transport = Open(server);
  std::vector<std::jthread> callers(kCallers);
  for (int i = 0; i < kCallers; ++i) {
    callers[i] = std::jthread([&, path = '/' + std::to_string(i)] {
      const auto reply = Fetch(*transport, {.path = path});
      ASSERT_TRUE(Succeeds(reply));
      EXPECT_EQ(reply->body, path);
    });
  }
}

TEST_P(TransportContract, AWriteAvoidsAConnectionThatTheServerClosed) {
  std::latch answered(1);
  std::latch closed(1);
  const ScriptedServer server([&](const SeenRequest& request, Peer& peer) {
    peer.Reply(200, "");
    if (request.connection > 0) return;
    answered.wait();
    peer.SayGoodbye();
    closed.count_down();
  });
  const auto transport = Open(server);
  const Result<WholeReply> first = Fetch(*transport);
  answered.count_down();
  ASSERT_TRUE(Succeeds(first));
  closed.wait();
  EXPECT_TRUE(Succeeds(Fetch(*transport, WriteTo("/"))));
  EXPECT_EQ(server.requests().size(), 2U);
}

TEST_P(TransportContract, AWriteAvoidsAConnectionWhoseAlertCameWithTheLastReply) {
  if (GetParam().name == "cpprest") GTEST_SKIP() << "cpprestsdk does not show what it has buffered";
  const ScriptedServer server([&](const SeenRequest& request, Peer& peer) {
    if (request.connection > 0) return peer.Reply(200, "");
    peer.ReplyWithAlert(200);
    peer.AwaitHangUp();
  });
  const auto transport = Open(server);
  ASSERT_TRUE(Succeeds(Fetch(*transport)));
  EXPECT_TRUE(Succeeds(Fetch(*transport, WriteTo("/"))));
}

TEST_P(TransportContract, ARequestThatGetsNoAnswerRetiresTheIdleConnections) {
  std::atomic<bool> forwarding = true;
  const ScriptedServer server([&](const SeenRequest& request, Peer& peer) {
    if (!forwarding && request.connection < 2) return peer.AwaitHangUp();
    peer.Reply(200, "body");
  });
  const auto transport = Open(server);
  // A request within another leaves two connections in the pool.
  const Receiver nesting{[&](const ResponseHead&) {
                           EXPECT_TRUE(Succeeds(Fetch(*transport)));
                           return Result<void>();
                         },
                         [](std::string_view) { return Result<void>(); }};
  ASSERT_TRUE(Succeeds(transport->Send({.path = "/"}, nesting)));

  forwarding = false;
  const auto within = [](Duration limit) {
    return HttpRequest{.path = "/", .limits = {.idle_timeout = limit}};
  };
  EXPECT_TRUE(
      FailsWith(Fetch(*transport, within(std::chrono::milliseconds(50))), ErrorCode::kTimeout));
  EXPECT_TRUE(Succeeds(Fetch(*transport, within(std::chrono::seconds(30)))));
}

TEST_P(TransportContract, HonoursConnectionClose) {
  const ScriptedServer server(Always(200, "", "Connection: close\r\n"));
  const auto transport = Open(server);
  ASSERT_TRUE(Succeeds(Fetch(*transport)));
  ASSERT_TRUE(Succeeds(Fetch(*transport, WriteTo("/"))));
  EXPECT_EQ(server.requests().back().connection, 1U);
}

TEST_P(TransportContract, AReadIsSentAgainWhenAReusedConnectionLosesItsReply) {
  const ScriptedServer server(LosingOneReply());
  const auto transport = Open(server);
  ASSERT_TRUE(Succeeds(Fetch(*transport)));
  EXPECT_TRUE(Succeeds(Fetch(*transport, {.path = "/lost"})));
  EXPECT_EQ(server.requests().size(), 3U);
}

TEST_P(TransportContract, AWriteIsNeverSentTwice) {
  const ScriptedServer server(LosingOneReply());
  const auto transport = Open(server);
  ASSERT_TRUE(Succeeds(Fetch(*transport)));
  EXPECT_TRUE(FailsWith(Fetch(*transport, WriteTo("/lost")), ErrorCode::kUnavailable));
  EXPECT_EQ(server.requests().size(), 2U);
  EXPECT_TRUE(Succeeds(Fetch(*transport, WriteTo("/"))));
}

TEST_P(TransportContract, TheGateIsAskedAfterConnecting) {
  std::atomic<bool> connected = false;
  const ScriptedServer server(Always(200, ""), {.prelude = [&](Peer& peer) {
                                connected = true;
                                peer.StartTls();
                              }});
  const auto transport = Open(server);
  HttpRequest write = WriteTo("/late");
  write.may_send = [&] { return !connected; };
  EXPECT_TRUE(FailsWith(Fetch(*transport, write), ErrorCode::kCancelled, "not allowed"));

  ASSERT_TRUE(Succeeds(Fetch(*transport)));
  EXPECT_TRUE(FailsWith(Fetch(*transport, write), ErrorCode::kCancelled));
  EXPECT_EQ(server.requests().size(), 1U);
}

TEST_P(TransportContract, AServerThatHangsUpDuringAnUploadRaisesNoSignal) {
  const ScriptedServer server(Always(200, ""), {.prelude = [](Peer& peer) {
                                peer.StartTls();
                                peer.Read(1);
                                peer.Drop();
                                peer.Write("x");
                              }});
  const std::string body(3'000'000, 'x');
  const CallLimits limits{.idle_timeout = std::chrono::seconds(1)};
  EXPECT_FALSE(
      Fetch(*Open(server), {.method = "PUT", .path = "/", .body = body, .limits = limits}));
}

TEST_P(TransportContract, ARefusedConnectionReadsTheSameEachTime) {
  ScriptedServer server(Always(200, ""));
  server.StopListening();
  const auto transport = Open(server);
  const auto first = Fetch(*transport);
  ASSERT_TRUE(
      FailsWith(first, ErrorCode::kUnavailable, "127.0.0.1:" + std::to_string(server.port())));
  EXPECT_TRUE(FailsWith(Fetch(*transport), ErrorCode::kUnavailable, first.error().message));
}

}  // namespace
}  // namespace kube::client::internal

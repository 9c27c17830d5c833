#include "kube/metrics/server.h"

#include <gtest/gtest.h>

#include <csignal>
#include <list>

#include "test/support/raw_client.h"

namespace kube::metrics {
namespace {

using test::RawClient;

class ServerTest : public testing::Test {
 protected:
  void SetUp() override {
    std::signal(SIGPIPE, SIG_IGN);
    ASSERT_TRUE(server_) << server_.error().message;
  }

  // The status code, a space and the body.
  std::string Ask(const std::string& request) const {
    const std::string reply =
        RawClient(server_->Port(), request + " HTTP/1.1\r\nConnection: close\r\n\r\n").ReadToEnd();
    const size_t blank_line = reply.find("\r\n\r\n");
    if (blank_line == std::string::npos) return "no reply";
    return reply.substr(reply.find(' ') + 1, 4) + reply.substr(blank_line + 4);
  }

  const Result<Server> server_ =
      Server::Start({.host = "127.0.0.1"},
                    {.metrics = [] { return "up 1\n"; },
                     .healthz = [] { return Result<void>(); },
                     .readyz = [] { return Result<void>(Error{.message = "no pods yet"}); }});
};

TEST_F(ServerTest, ServesItsThreePages) {
  EXPECT_EQ(Ask("GET /metrics"), "200 up 1\n");
  EXPECT_EQ(Ask("GET /healthz?verbose"), "200 ok");
  EXPECT_EQ(Ask("HEAD /healthz"), "200 ");
  EXPECT_EQ(Ask("GET /readyz"), "503 no pods yet\n");
  EXPECT_EQ(Ask("GET /").substr(0, 3), "404");
  EXPECT_EQ(Ask("DELETE /metrics").substr(0, 3), "501");
}

TEST_F(ServerTest, RefusesAnOversizedRequest) {
  EXPECT_NE(Ask("GET /healthz?" + std::string(100'000, 'x')).substr(0, 3), "200");
  EXPECT_EQ(Ask("GET /healthz"), "200 ok");
}

TEST_F(ServerTest, HangsUpOnAChunkSizeThatNeverEnds) {
  const RawClient flooder(server_->Port(), "GET / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" +
                                               std::string(40'000, '0'));
  // Each probe makes the server's loop turn, and in those turns it reads more from the other
  // connection.
  for (int i = 0; i < 20; ++i) ASSERT_EQ(Ask("GET /healthz"), "200 ok");
  EXPECT_FALSE(flooder.StillWaiting());
}

TEST_F(ServerTest, StalledAndJunkClientsNeitherFailAProbeNorPileUp) {
  const std::string openings[] = {
      "", "GET /met", "GET /metrics HTTP/1.1\r\nHost:", std::string("\x16\x03\x01\0\xff", 5)};
  std::list<RawClient> clients;
  for (size_t i = 0; i < Server::kMaxConnections + 100; ++i) {
    clients.emplace_back(server_->Port(), openings[i % std::size(openings)]);
    RawClient(server_->Port(), "\xff\xfe junk\r\n\r\n");
  }
  EXPECT_EQ(Ask("GET /healthz"), "200 ok");

  EXPECT_FALSE(clients.front().StillWaiting());
  EXPECT_TRUE(clients.back().StillWaiting());
}

TEST_F(ServerTest, ASecondServerNamesTheTakenPort) {
  const Address taken{.host = "127.0.0.1", .port = server_->Port()};
  const Result<Server> second = Server::Start(taken, {});
  ASSERT_FALSE(second);
  EXPECT_EQ(second.error().code, ErrorCode::kAlreadyExists);
  EXPECT_EQ(second.error().message, "listen on " + taken.ToString() + ": Address already in use");
}

TEST(ParseAddress, ReadsGosForms) {
  EXPECT_EQ(ParseAddress(":8080"), (Address{"", 8080}));
  EXPECT_EQ(ParseAddress("localhost:1"), (Address{"localhost", 1}));
  EXPECT_EQ(ParseAddress("[::1]:65535"), (Address{"::1", 65535}));
  for (const char* bad :
       {"", "8080", ":", ":65536", ":-1", ":80x", "::1:80", "[::1]", "[]:80", "http://a:80"}) {
    EXPECT_FALSE(ParseAddress(bad)) << bad;
  }
}

}  // namespace
}  // namespace kube::metrics

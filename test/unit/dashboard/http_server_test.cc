#include "dashboard/http_server.h"

#include <csignal>
#include <latch>
#include <list>

#include "test/support/raw_client.h"

namespace deployment_controller::dashboard {
namespace {

using kube::test::RawClient;

// The page /slow is answered once the test lets it. Any other tells the size of its body.
class HttpServerTest : public testing::Test {
 protected:
  void SetUp() override {
    std::signal(SIGPIPE, SIG_IGN);
    kube::Result<kube::metrics::Listener> listener =
        kube::metrics::Listener::Open({.host = "127.0.0.1"});
    ASSERT_TRUE(listener);
    port = listener->Port();
    server = std::make_unique<HttpServer>(*std::move(listener), [this](const Request& request) {
      if (request.path != "/slow") return Response{.body = std::to_string(request.body.size())};
      return Response{.later = [this] {
        begun.count_down();
        may_end.wait();
        return Response{.body = "late"};
      }};
    });
  }

  static std::string Post(const std::string& path, const std::string& body = "") {
    return "POST " + path +
           " HTTP/1.1\r\nConnection: close\r\nContent-Length: " + std::to_string(body.size()) +
           "\r\n\r\n" + body;
  }

  std::latch begun{1};
  std::latch may_end{1};
  uint16_t port = 0;
  std::unique_ptr<HttpServer> server;
};

TEST_F(HttpServerTest, AnswersASlowRequestBeforeItEnds) {
  const RawClient slow(port, Post("/slow"));
  begun.wait();
  EXPECT_TRUE(
      RawClient(port, Post("/", std::string(200'000, 'x'))).ReadToEnd().ends_with("200000"));
  may_end.count_down();
  server.reset();
  EXPECT_TRUE(slow.ReadToEnd().ends_with("late"));
}

TEST_F(HttpServerTest, ClosesTheOldestOfTooManyConnectionsEvenWhileItsRequestIsUnderWay) {
  const RawClient slow(port, Post("/slow"));
  begun.wait();
  std::list<RawClient> idle;
  for (int count = 0; count < 300; ++count) idle.emplace_back(port, "GET");
  EXPECT_EQ(slow.ReadToEnd(), "");
  may_end.count_down();
  EXPECT_TRUE(RawClient(port, Post("/", "abc")).ReadToEnd().ends_with("\r\n3"));
}

}  // namespace
}  // namespace deployment_controller::dashboard

// The real Sender, against servers on loopback.

#include "notify/sender.h"

#include <atomic>
#include <nlohmann/json.hpp>

#include "kube/util/error_handlers.h"
#include "kube/util/wait.h"
#include "test/support/cluster/files.h"
#include "test/support/scripted/log_capture.h"
#include "test/support/scripted/outcome.h"
#include "test/support/scripted/scripted_server.h"
#include "test/unit/notify/samples.h"

namespace deployment_controller::notify {
namespace {

using kube::test::Always;
using kube::test::Peer;
using kube::test::ScriptedServer;
using kube::test::SeenRequest;
using kube::test::Succeeds;

class PlainServer : public ScriptedServer {
 public:
  explicit PlainServer(Script script)
      : ScriptedServer(std::move(script), {.prelude = [](Peer&) {}}) {}
  std::string Hook() const { return Url("http://127.0.0.1") + "/s3cret/?key=s3cret"; }
};

class SenderTest : public testing::Test {
 protected:
  using Delivery = Sender::Delivery;

  static std::string Entry(const std::string& name, const std::string& url,
                           const std::string& format = "cloudevents") {
    return name + ": {format: " + format + ", url: '" + url + "'},";
  }

  std::string Write(const std::string& entries) {
    return folder_.Write("sinks.yaml", "sinks: {" + entries + '}');
  }

  void Open(const std::string& entries) {
    sender_ = *Sender::Open(Write(entries), "agent", registry_);
    sender_->Start([this](const std::string& key) { wakes_ += key.starts_with("shop/") ? 1 : 0; },
                   [this] { ++wakes_of_all_; });
  }

  static bool Eventually(const std::function<bool()>& holds) {
    return static_cast<bool>(kube::wait::Poll(5ms, 120s, holds));
  }
  bool Woken(int times) {
    return Eventually([&] { return wakes_ == times; });
  }
  bool Logged(const std::string& text) {
    return Eventually([&] { return log_.text().find(text) != std::string::npos; });
  }

  // A fresh handler has seen no message, so it skips none as a repeat.
  void SetUp() override { kube::SetErrorHandlers({kube::LogErrors()}); }

  void TearDown() override {
    for (const char* secret : {"s3cret", "127.0.0.1"}) {
      EXPECT_THAT(log_.text() + registry_.Serialize(), Not(HasSubstr(secret)));
    }
  }

  const kube::test::TempDir folder_;
  kube::test::LogCapture log_;
  kube::metrics::Registry registry_;
  std::atomic<int> wakes_ = 0;
  std::atomic<int> wakes_of_all_ = 0;
  std::unique_ptr<Sender> sender_;
};

TEST_F(SenderTest, PostsWithoutCredentialsAndTakesAnyBodyAsAnAnswer) {
  const PlainServer server(Always(200, std::string(200'000, 'x')));
  Open(Entry("a", server.Hook()));
  EXPECT_TRUE(sender_->Send("a", NewsOf("shop", "web")));
  ASSERT_TRUE(Woken(1));
  EXPECT_EQ(sender_->DeliveryOf("a", "shop/web/started"), Delivery::kOver);
  const SeenRequest request = server.requests().at(0);
  EXPECT_EQ(request.method + ' ' + request.target, "POST /s3cret/?key=s3cret");
  EXPECT_THAT(request.Header("content-type"), HasSubstr("cloudevents+json"));
  EXPECT_EQ(request.Header("user-agent"), "agent");
  EXPECT_FALSE(request.headers.contains("authorization"));
  EXPECT_THAT(registry_.Serialize(), HasSubstr(R"(total{result="delivered",sink="a"} 1)"));
}

TEST_F(SenderTest, OutlastsADeadSinkWhoseUrlIsThenRotated) {
  PlainServer dead(Always(200, ""));
  dead.StopListening();
  const PlainServer alive(Always(200, ""));
  folder_.Write("url", dead.Hook());
  Open("a: {format: slack, urlFile: url}");
  sender_->Send("a", NewsOf("shop", "web", Kind::kGate));
  ASSERT_TRUE(Logged("notify the sink a: the connection"));
  EXPECT_EQ(sender_->DeliveryOf("a", "shop/web/gate"), Delivery::kQueued);
  EXPECT_THAT(registry_.Serialize(), HasSubstr(R"(notifications_queued{sink="a"} 1)"));

  folder_.Write("url", "\xEF\xBB\xBF" + alive.Hook() + "\r\n");
  ASSERT_TRUE(Woken(1));
  EXPECT_THAT(alive.requests().at(0).body, HasSubstr("At a gate"));
}

TEST_F(SenderTest, FollowsNoRedirectAndTrustsNoUnknownCertificate) {
  const PlainServer elsewhere(Always(200, ""));
  const PlainServer moved(Always(307, "s3cret", "Location: " + elsewhere.Hook() + "\r\n"));
  const ScriptedServer untrusted(Always(200, ""));
  Open(Entry("moved", moved.Hook()) + Entry("tls", untrusted.Url() + "/s3cret"));
  for (const char* sink : {"moved", "tls"}) sender_->Send(sink, NewsOf("shop", "web"));
  EXPECT_TRUE(Logged("sink moved: it answered with status 307, and no redirect is followed"));
  EXPECT_TRUE(Logged("sink tls: its certificate is not trusted"));
  EXPECT_THAT(elsewhere.requests(), IsEmpty());
  EXPECT_THAT(untrusted.requests(), IsEmpty());
}

TEST_F(SenderTest, GivesUpARejectedMessageAndGoesOn) {
  const PlainServer server([](const SeenRequest& request, Peer& peer) {
    peer.Reply(request.body.find("started") == std::string::npos ? 200 : 400, request.target);
  });
  Open(Entry("a", server.Hook()));
  for (const Kind kind : {Kind::kStarted, Kind::kGate}) {
    sender_->Send("a", NewsOf("shop", "web", kind));
  }
  ASSERT_TRUE(Woken(2));
  EXPECT_THAT(log_.text(), HasSubstr("status 400. Giving up the news of shop/web"));
  EXPECT_THAT(registry_.Serialize(), HasSubstr(R"(ons_total{result="rejected",sink="a"} 1)"));
  EXPECT_THAT(registry_.Serialize(), HasSubstr(R"(ons_total{result="delivered",sink="a"} 1)"));
}

TEST_F(SenderTest, ASilentSinkHoldsUpNeitherAnotherNorTheStop) {
  const PlainServer silent([](const SeenRequest&, Peer& peer) { peer.AwaitHangUp(); });
  const PlainServer fast(Always(200, ""));
  Open(Entry("silent", silent.Hook()) + Entry("fast", fast.Hook()));
  sender_->Send("silent", NewsOf("shop", "web"));
  ASSERT_TRUE(Eventually([&] { return !silent.requests().empty(); }));
  sender_->Send("fast", NewsOf("shop", "web"));
  EXPECT_TRUE(Woken(1));
  sender_->Stop();
  EXPECT_THAT(log_.text(), Not(HasSubstr("did not answer")));
  EXPECT_EQ(sender_->DeliveryOf("silent", "shop/web/started"), Delivery::kQueued);
  EXPECT_FALSE(sender_->Send("fast", NewsOf("shop", "late")));
}

TEST_F(SenderTest, AThousandReleasesAreAFewChatMessagesButEveryEvent) {
  std::atomic<bool> all_sent = false;
  const PlainServer chat([&](const SeenRequest&, Peer& peer) {
    all_sent.wait(false);
    peer.Reply(200, "ok");
  });
  const PlainServer events(Always(202, ""));
  Open(Entry("chat", chat.Hook(), "slack") + Entry("events", events.Hook()));
  std::vector<std::string> ids;
  for (int count = 0; count < 1000; ++count) {
    const auto news =
        NewsOf("shop", std::to_string(count), count < 999 ? Kind::kStarted : Kind::kFailed);
    EXPECT_TRUE(sender_->Send("chat", news) && sender_->Send("events", news));
    ids.push_back(news.id);
  }
  all_sent = true;
  all_sent.notify_all();
  ASSERT_TRUE(Woken(2000));

  EXPECT_LE(chat.requests().size(), 2);
  EXPECT_THAT(chat.requests().back().body, HasSubstr("*Failed:* `shop/999`"));
  std::vector<std::string> seen;
  for (const SeenRequest& request : events.requests()) {
    seen.push_back(nlohmann::json::parse(request.body).at("id"));
  }
  EXPECT_EQ(seen, ids);
}

TEST_F(SenderTest, FollowsItsFileAndKeepsTheLastGoodOne) {
  const PlainServer down(Always(503, ""));
  const PlainServer up(Always(200, ""));
  Open(Entry("a", down.Hook()) + Entry("gone", down.Hook()));
  for (const char* sink : {"a", "gone"}) sender_->Send(sink, NewsOf("shop", "web"));

  Write("a: {}");
  EXPECT_FALSE(sender_->Reload());
  EXPECT_EQ(sender_->ProblemOf("gone", "shop"), "");
  EXPECT_THAT(registry_.Serialize(), HasSubstr("notifications_file_valid 0\n"));

  Write("a: {format: slack, url: '" + up.Hook() + "', namespaces: [shop]}");
  EXPECT_TRUE(Succeeds(sender_->Reload()));
  EXPECT_EQ(wakes_of_all_, 1);
  EXPECT_THAT(sender_->ProblemOf("gone", "shop"), HasSubstr("no such sink"));
  EXPECT_THAT(sender_->ProblemOf("a", "bank"), HasSubstr("other namespaces"));
  EXPECT_FALSE(sender_->Send("a", NewsOf("bank", "web")));
  EXPECT_FALSE(sender_->Send("gone", NewsOf("shop", "web")));
  ASSERT_TRUE(Woken(1));
  EXPECT_EQ(up.requests().size(), 1);
}

}  // namespace
}  // namespace deployment_controller::notify

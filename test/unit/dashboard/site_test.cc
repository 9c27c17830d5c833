#include "dashboard/site.h"

#include <gmock/gmock.h>

#include "dashboard/door.h"

namespace deployment_controller::dashboard {
namespace {

class SiteTest : public testing::Test {
 protected:
  Request Get(const std::string& path) const {
    return {.path = path,
            .query = {{"token", site_.token}, {"namespace", "shop"}, {"name", "web"}},
            .headers = {{"host", "127.0.0.1:8765"}}};
  }

  Request Abort() const {
    Request request = Get("/api/command");
    request.is_post = true;
    request.body = R"({"command": "abort", "name": "web", "revision": 2, "seen": []})";
    return request;
  }

  std::vector<Request> EveryRoute() const {
    return {Get("/"), Get("/api/settings"), Get("/api/changes"), Get("/api/release"), Abort()};
  }

  // No request is sent, since nothing runs Response::later.
  Feed feed_;
  Site site_{.connection = {*kube::client::Client::Connect({.server = "https://127.0.0.1:1"})},
             .feed = feed_,
             .token = NewToken()};
};

TEST_F(SiteTest, NeedsTheTokenEverywhereButForItsFiles) {
  for (Request request : EveryRoute()) {
    EXPECT_EQ(site_.Answer(request).status, 200) << request.path;
    for (const std::string& wrong : {std::string(), site_.token.substr(1), NewToken()}) {
      request.query["token"] = wrong;
      EXPECT_EQ(site_.Answer(request).status, 401) << request.path;
    }
  }
  EXPECT_EQ(site_.Answer({.path = "/main.js", .headers = {{"host", "localhost:9000"}}}).status,
            200);
}

TEST_F(SiteTest, RefusesAForeignHostOrOrigin) {
  const std::pair<const char*, const char*> foreign[] = {{"host", "elsewhere.test:8765"},
                                                         {"host", "localhost.elsewhere.test"},
                                                         {"host", ""},
                                                         {"origin", "http://elsewhere.test"},
                                                         {"origin", "http://127.0.0.1:8766"},
                                                         {"origin", "null"}};
  for (const auto& [header, value] : foreign) {
    for (Request request : EveryRoute()) {
      request.headers[header] = value;
      EXPECT_EQ(site_.Answer(request).status, 403) << request.path << ' ' << value;
    }
  }
  Request own = Abort();
  own.headers["origin"] = "http://127.0.0.1:8765";
  EXPECT_TRUE(site_.Answer(own).later);
}

TEST_F(SiteTest, TakesNoCommandByGetOrWhenReadOnly) {
  EXPECT_EQ(site_.Answer(Get("/api/command")).status, 404);
  site_.read_only = true;
  EXPECT_EQ(site_.Answer(Abort()).status, 403);
}

TEST_F(SiteTest, StaysInItsNamespace) {
  site_.connection.ns = "payments";
  EXPECT_EQ(site_.Answer(Get("/api/release")).status, 404);
  EXPECT_EQ(site_.Answer(Abort()).status, 404);
}

}  // namespace
}  // namespace deployment_controller::dashboard

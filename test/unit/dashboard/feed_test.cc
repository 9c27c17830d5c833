#include "dashboard/feed.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

namespace deployment_controller::dashboard {
namespace {

using Json = nlohmann::json;

class FeedTest : public testing::Test {
 protected:
  void Put(const std::string& name, int64_t available = 0) {
    feed_.Apply({.explained = {{.ns = "shop", .name = name, .available = available}}}, true, "");
  }
  void Delete(const std::string& name) { feed_.Apply({.gone = {"shop/" + name}}, true, ""); }

  // What a page gets that asks as the real one does.
  Json Poll() {
    Json changes = Json::parse(feed_.After(seen_));
    seen_ = changes["status"]["latest"];
    return changes;
  }

  kube::ManualClock clock_;
  Feed feed_{clock_};
  uint64_t seen_ = 0;
};

TEST_F(FeedTest, GivesAPageOnlyWhatItLacks) {
  Put("api");
  Put("web");
  EXPECT_EQ(Poll()["items"].size(), 2);

  Put("api");
  Put("web", 3);
  clock_.Advance(std::chrono::seconds(2));
  const Json changes = Poll();
  EXPECT_EQ(changes["status"]["whole"], false);
  ASSERT_EQ(changes["items"].size(), 1);
  EXPECT_EQ(changes["items"][0]["explanation"]["replicas"]["available"], 3);
  EXPECT_EQ(changes["items"][0]["ageMs"], 2000);
}

TEST_F(FeedTest, DoesNotCallGoneWhatHasComeBack) {
  Put("api");
  Put("web");
  Poll();
  Delete("api");
  Delete("web");
  Put("web");
  const Json changes = Poll();
  EXPECT_EQ(changes["status"]["gone"], Json::array({"shop/api"}));
  EXPECT_EQ(changes["items"].size(), 1);
}

TEST_F(FeedTest, StartsAfreshForAPageThatHasMissedTooManyDeletions) {
  Put("web");
  Poll();
  for (size_t count = 0; count <= Feed::kMostRememberedDeletions; ++count) {
    Put("passing");
    Delete("passing");
  }
  const Json changes = Poll();
  EXPECT_EQ(changes["status"]["whole"], true);
  EXPECT_EQ(changes["items"].size(), 1);
}

TEST_F(FeedTest, TellsANewPageHowLongTheClusterHasBeenLost) {
  Put("web");
  clock_.Advance(std::chrono::minutes(1));
  feed_.Apply({}, true, "no route to host");
  EXPECT_EQ(Poll()["status"]["troubleMs"], 60'000);
}

TEST_F(FeedTest, StaysJsonWhateverTheServerHasSent) {
  feed_.Apply({}, true, "\"broken\xff");
  EXPECT_EQ(Poll()["status"]["trouble"], "\"broken\uFFFD");
}

}  // namespace
}  // namespace deployment_controller::dashboard

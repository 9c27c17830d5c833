#include "notify/outbox.h"

#include "notify/poster.h"
#include "test/unit/notify/samples.h"

namespace deployment_controller::notify {
namespace {

class OutboxTest : public testing::Test {
 protected:
  using Delivery = Outbox::Delivery;

  bool Add(const rollout::News& news) { return outbox_.Add(news, now_); }

  // Waits until something can be posted, and answers it. Returns the first id of the batch.
  std::string Answer(const Outcome& outcome = {}, Format format = Format::kCloudEvents) {
    Batch batch;
    while ((batch = outbox_.Take(format, now_)).empty()) now_ = outbox_.NextTry(format, now_);
    outbox_.Settle(batch, outcome, now_);
    return batch.front()->id;
  }

  const Outcome failed_{Outcome::Kind::kFailed};
  const kube::SteadyTime start_ = kube::ManualClock().Steady();
  kube::SteadyTime now_ = start_;
  Outbox outbox_;
};

TEST_F(OutboxTest, AnIdIsPostedOnceUntilItIsForgotten) {
  const rollout::News news = NewsOf("a", "web");
  EXPECT_TRUE(Add(news) && Add(news));
  outbox_.Forget(news.id);
  EXPECT_EQ(outbox_.DeliveryOf(news.id), Delivery::kQueued);
  Answer();
  EXPECT_TRUE(Add(news));
  EXPECT_EQ(outbox_.DeliveryOf(news.id), Delivery::kOver);
  EXPECT_EQ(outbox_.backlog().size(), 0);
  outbox_.Forget(news.id);
  EXPECT_EQ(outbox_.DeliveryOf(news.id), Delivery::kUnknown);
}

TEST_F(OutboxTest, RemembersOnlySoMany) {
  for (size_t count = 0; count <= kMostRemembered; ++count) {
    Add(NewsOf("a", std::to_string(count)));
    Answer();
  }
  EXPECT_EQ(outbox_.DeliveryOf("a/0/started"), Delivery::kUnknown);
  EXPECT_EQ(outbox_.DeliveryOf("a/1/started"), Delivery::kOver);
}

TEST_F(OutboxTest, OneNamespaceLeavesRoomAndTurnsToTheOthers) {
  int count = 0;
  while (Add(NewsOf("loud", std::to_string(count)))) ++count;
  EXPECT_GT(count, 5000);
  EXPECT_TRUE(Add(NewsOf("quiet", "web")));
  EXPECT_EQ(Answer(), "loud/0/started");
  EXPECT_EQ(Answer(), "quiet/web/started");
  EXPECT_TRUE(Add(NewsOf("loud", "a")));
}

TEST_F(OutboxTest, RetriesForAnHourAndThenGivesUp) {
  Add(NewsOf("a", "web", Kind::kGate));
  for (const auto want : {0s, 1s, 3s, 7s, 15s, 31s, 51s, 71s}) {
    Answer(failed_);
    EXPECT_EQ(now_ - start_, want);
  }
  while (outbox_.DeliveryOf("a/web/gate") == Delivery::kQueued) Answer(failed_);
  EXPECT_EQ(now_ - start_, 1h + 11s);
  EXPECT_EQ(outbox_.DeliveryOf("a/web/gate"), Delivery::kOver);
}

TEST_F(OutboxTest, RetryAfterHoldsForTheWholeSink) {
  Add(NewsOf("a", "web"));
  Add(NewsOf("b", "web"));
  Answer({.kind = Outcome::Kind::kFailed, .retry_after = 90s});
  EXPECT_EQ(Answer(), "b/web/started");
  EXPECT_EQ(now_ - start_, 90s);
}

TEST_F(OutboxTest, AFailingMessageHoldsUpOnlyItsOwnDeployment) {
  Add(NewsOf("a", "bad"));
  Add(NewsOf("a", "bad", Kind::kGate));
  for (int count = 0; count < 10; ++count) EXPECT_EQ(Answer(failed_), "a/bad/started");
  Add(NewsOf("a", "good"));
  EXPECT_EQ(Answer(failed_), "a/bad/started");
  EXPECT_EQ(Answer(), "a/good/started");
  EXPECT_EQ(Answer({Outcome::Kind::kRejected}), "a/bad/started");
  EXPECT_EQ(Answer(), "a/bad/gate");
}

TEST_F(OutboxTest, AChatGetsABurstAndThenFourMessagesAMinute) {
  int count = 0;
  for (const auto want : {0s, 1s, 2s, 3s, 4s, 5s, 6s, 7s, 15s, 30s, 45s}) {
    Add(NewsOf("a", std::to_string(++count)));
    Add(NewsOf("b", std::to_string(count)));
    Answer({}, Format::kSlack);
    EXPECT_EQ(now_ - start_, want);
    EXPECT_EQ(outbox_.backlog().size(), 0);
  }
}

TEST_F(OutboxTest, ANamespaceThatLosesTheSinkLosesItsNews) {
  Add(NewsOf("a", "web"));
  Add(NewsOf("b", "web"));
  const Batch under_way = outbox_.Take(Format::kCloudEvents, now_);
  EXPECT_EQ(outbox_.Restrict({.namespaces = {"b"}}), under_way);
  EXPECT_THAT(outbox_.Settle(under_way, failed_, now_), IsEmpty());
  EXPECT_EQ(Answer(), "b/web/started");
}

TEST(OutcomeOf, SaysWhetherAndWhenToTryAgain) {
  using enum Outcome::Kind;
  const struct {
    int status;
    const char* header;
    Outcome::Kind kind;
    std::chrono::seconds wait;
  } cases[] = {
      {204, "", kTaken, 0s},
      {307, "", kFailed, 0s},
      {400, "", kRejected, 0s},
      {404, "", kFailed, 0s},
      {413, "", kRejected, 0s},
      {503, "", kFailed, 0s},
      {429, "45", kFailed, 45s},
      {429, "Tue, 14 Nov 2023 22:14:20 GMT", kFailed, 60s},
      {429, "9223372036854775807", kFailed, 600s},
      {429, "soon", kFailed, 0s},
  };
  for (const auto& c : cases) {
    const Outcome outcome = OutcomeOf({c.status, c.header}, kube::ManualClock().Wall());
    EXPECT_EQ(outcome.kind, c.kind) << c.status;
    EXPECT_EQ(outcome.retry_after, c.wait) << c.header;
  }
}

}  // namespace
}  // namespace deployment_controller::notify

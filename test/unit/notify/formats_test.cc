#include <nlohmann/json.hpp>

#include "notify/cloud_event.h"
#include "notify/slack.h"
#include "notify/slack_text.h"
#include "test/unit/notify/samples.h"

namespace deployment_controller::notify {
namespace {

rollout::News Failure() {
  return {.id = "u-3-failed",
          .kind = Kind::kFailed,
          .time = kube::api::Timestamp(1'700'000'000s),
          .ns = "shop",
          .deployment = "web",
          .group = "front",
          .revision = 3,
          .images = {"app:2", "proxy:1"},
          .step = 1,
          .steps = 2,
          .reason = "OOMKilled",
          .cause = "It ran out of memory.",
          .user = "alice",
          .command = "kubectl deploy retry web -n shop"};
}

std::string ChatText(const std::vector<rollout::News>& all) {
  Batch batch;
  for (const rollout::News& news : all) batch.push_back(std::make_shared<rollout::News>(news));
  return nlohmann::json::parse(SlackMessage(batch).body).at("text");
}

TEST(CloudEvent, HasTheFieldsOfTheManual) {
  const Message message = CloudEvent(Failure());
  EXPECT_EQ(message.content_type, "application/cloudevents+json; charset=utf-8");
  EXPECT_EQ(nlohmann::json::parse(message.body), nlohmann::json::parse(R"({
    "specversion": "1.0", "id": "u-3-failed", "source": "/deployment-controller",
    "type": "io.deployment-controller.release.failed", "subject": "shop/web",
    "time": "2023-11-14T22:13:20Z", "datacontenttype": "application/json",
    "data": {"kind": "failed", "namespace": "shop", "deployment": "web", "group": "front",
             "revision": 3, "images": ["app:2", "proxy:1"], "step": 1, "steps": 2,
             "reason": "OOMKilled", "cause": "It ran out of memory.", "user": "alice",
             "command": "kubectl deploy retry web -n shop"}})"));
}

TEST(CloudEvent, ReplacesInvalidUtf8) {
  EXPECT_THAT(CloudEvent({.cause = "a\xFF"}).body, HasSubstr("\"a\uFFFD\""));
}

TEST(Slack, TellsAFewInFull) {
  EXPECT_EQ(ChatText({NewsOf("shop", "web"), Failure()}),
            "*Started:* `shop/web`\n\n"
            "*Failed:* `shop/web`, revision 3, step 1 of 2, `OOMKilled`\n"
            "Group: `front`\nImages: `app:2`, `proxy:1`\nCause: `It ran out of memory.`\n"
            "Last command by: `alice`\nNext: `kubectl deploy retry web -n shop`");
}

TEST(Slack, ATenantsTextStaysText) {
  const std::pair<const char*, const char*> cases[] = {
      {"<!channel> <@U1>", "`&lt;!channel&gt; &lt;@\u200BU1&gt;`"},
      {"@here &lt;", "`@\u200Bhere &amp;lt;`"},
      {"evil.com/x:1.2", "`evil.\u200Bcom/x:1.2`"},
      {"http://10.0.0.1", "`http:\u200B//10.0.0.1`"},
      {"a` *b*\n>c", "`a' *b*\\n&gt;c`"},
      {"\xFF", "`\\xff`"},
  };
  for (const auto& [text, want] : cases) EXPECT_EQ(SlackCode(text, 100), want);
  EXPECT_EQ(SlackCommand("kubectl deploy promote evil.com", 100),
            "`kubectl deploy promote evil.\\com`");
}

TEST(Slack, EveryFieldIsEscapedAndBounded) {
  std::string wild;
  while (wild.size() < 10'000) wild += "<\xFF@é";
  const rollout::News news{.kind = Kind::kGate,
                           .ns = wild,
                           .deployment = wild,
                           .group = wild,
                           .revision = INT64_MAX,
                           .images = std::vector(50, wild),
                           .step = INT32_MAX,
                           .steps = INT32_MAX,
                           .reason = wild,
                           .cause = wild,
                           .user = wild,
                           .command = wild};
  EXPECT_THAT(ChatText({news}), HasSubstr("Cause: "));
  for (const size_t count : {1, 2, 30}) {
    const std::string text = ChatText(std::vector(count, news));
    EXPECT_LE(text.size(), kMaxSlackTextBytes);
    EXPECT_THAT(text, Not(HasSubstr("<")));
  }
}

TEST(Slack, ASummaryNamesFirstWhatNeedsAPerson) {
  EXPECT_EQ(ChatText({NewsOf("a", "new"), NewsOf("a", "done", Kind::kGate),
                      NewsOf("a", "done", Kind::kCompleted), NewsOf("a", "stuck", Kind::kStall),
                      NewsOf("b", "held", Kind::kGate), Failure()}),
            "*Releases:* 1 failed, 2 at a gate, 1 stalled, 1 completed, 1 started\n"
            "*Failed:* `shop/web`, revision 3, step 1 of 2, `OOMKilled`. "
            "Next: `kubectl deploy retry web -n shop`\n"
            "*At a gate:* `b/held`\n*Stalled:* `a/stuck`\n*Completed:* `a/done`\n"
            "*Started:* `a/new`\nAnd 1 more.");
}

TEST(Slack, OneNamespaceCannotFillASummary) {
  std::vector<rollout::News> all(1000, NewsOf("loud", "web", Kind::kFailed));
  all.push_back(NewsOf("quiet", "web", Kind::kGate));
  EXPECT_THAT(ChatText(all), HasSubstr("*At a gate:* `quiet/web`\nAnd 981 more."));
}

}  // namespace
}  // namespace deployment_controller::notify

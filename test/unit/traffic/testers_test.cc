#include <gmock/gmock.h>

#include <string>
#include <utility>

#include "test/unit/traffic/shop.h"

namespace deployment_controller::traffic {
namespace {

rollout::Split WithTesters(int32_t share = 0) {
  rollout::Split split = SplitAt(share);
  split.admits_testers = true;
  return split;
}

// `fields` is JSON. The rule leads to `service`, unless that has backends.
Json RuleTo(const std::string& service, const std::string& fields = "{}") {
  Json rule = Json::parse(fields);
  rule.emplace("backendRefs", Json::array({{{"name", service}, {"port", 80}, {"weight", 1}}}));
  return rule;
}

Json RuleMatching(const std::string& service, const std::string& match) {
  return RuleTo(service, R"({"matches": [)" + match + "]}");
}

class Testers : public testing::Test {
 protected:
  Testers() { shop.subject.testers = {"x-canary", "yes"}; }

  Json& rules() { return shop.route()["spec"]["rules"]; }
  std::string Problem() { return shop.Look().traffic().problem; }

  Shop shop;
};

TEST(TestersSetting, IsOneHeaderWithOneValue) {
  EXPECT_EQ(rollout::ParseTesters(" X-Canary :Yes: do\n")->ToString(), "x-canary: Yes: do");
  for (const char* text : {"", "x-canary", "x-canary=yes", "x-canary:", ": yes", "x canary: yes",
                           "a: 1, b: 2", "a: 1\nb: 2", "a: `"}) {
    EXPECT_FALSE(rollout::ParseTesters(text)) << text;
  }
}

TEST_F(Testers, TheirRuleIsACopyThatAlsoMatchesTheHeader) {
  rules() = {RuleTo("web", R"({"timeouts": {"request": "5s"}, "filters": [{"type": "ExtensionRef"}],
                 "matches": [{"method": "GET"}, {"headers": [{"name": "a", "value": "1"}]}]})"),
             RuleMatching("other", R"({"path": {"value": "/docs"}})")};
  rules()[0]["backendRefs"][0]["filters"] = {"own"};
  const Json written = shop.route()["spec"];
  shop.Reach(WithTesters());
  ASSERT_EQ(rules().size(), 3);
  EXPECT_EQ(rules()[1], written["rules"][1]);
  // Later releases must know this rule, so its weight may never change.
  EXPECT_EQ(rules()[2], Json::parse(R"({
      "timeouts": {"request": "5s"}, "filters": [{"type": "ExtensionRef"}],
      "matches": [
        {"method": "GET", "headers": [{"type": "Exact", "name": "x-canary", "value": "yes"}]},
        {"headers": [{"name": "a", "value": "1"},
                     {"type": "Exact", "name": "x-canary", "value": "yes"}]}],
      "backendRefs": [{"name": "web", "port": 80, "weight": 0, "filters": ["own"]},
                      {"name": "web-new", "port": 80, "weight": 186, "filters": ["own"]}]})"));
  const rollout::Traffic traffic = shop.Look().traffic();
  EXPECT_EQ(traffic.testers, "x-canary: yes");
  EXPECT_EQ(traffic.problem, "");
  EXPECT_EQ(traffic.SideOf("web-new").share, 0);

  shop.Reach(WithTesters(250));
  EXPECT_EQ(shop.Backends(0), "web=0 web-old=75 web-new=25");
  EXPECT_EQ(shop.Backends(2), "web=0 web-new=186");
  shop.Reach({});
  EXPECT_EQ(shop.route()["spec"], written);
  EXPECT_FALSE(shop.Look().traffic().engaged);
}

TEST_F(Testers, TheyNeedAWarmServiceWithReadyEndpoints) {
  shop.Steer(WithTesters());
  EXPECT_EQ(shop.Backends(), "web=7 web-old=0 web-new=0");
  EXPECT_EQ(rules().size(), 1);
  shop.Reach(WithTesters());
  EXPECT_EQ(rules().size(), 2);

  shop.pods = {"web-old-aaaaa"};
  EXPECT_EQ(shop.Steer(WithTesters()), Lines{"send no testers of httproute/web to the canary"});
  EXPECT_EQ(rules().size(), 1);
  EXPECT_TRUE(shop.Look().Has(WithTesters()));
}

TEST_F(Testers, TheCanaryIsInUseUntilTheyHaveDrained) {
  shop.Reach(WithTesters());
  shop.Steer(SplitAt(0));
  EXPECT_EQ(rules().size(), 1);
  EXPECT_GT(shop.Look().traffic().SideOf("web-new").most, 0);
  shop.clock.Advance(shop.settings.drain_time);
  EXPECT_EQ(shop.Look().traffic().SideOf("web-new").most, 0);
}

TEST_F(Testers, TheirRuleFollowsTheAnnotation) {
  shop.Reach(WithTesters());
  shop.subject.testers = {"x-qa", "1"};
  shop.Steer(WithTesters());
  ASSERT_EQ(rules().size(), 2);
  EXPECT_EQ(rules()[1]["matches"], Json::parse(R"([{"path": {"type": "PathPrefix", "value": "/"},
      "headers": [{"type": "Exact", "name": "x-qa", "value": "1"}]}])"));
  shop.subject.testers.reset();
  shop.Steer(WithTesters());
  EXPECT_EQ(rules().size(), 1);
}

TEST_F(Testers, TheirRuleOutlastsTheEditsOfOthers) {
  const Json written = rules();
  shop.Reach(WithTesters());
  const Json shifted = rules();

  std::swap(rules()[0], rules()[1]);
  shop.Steer(WithTesters());
  EXPECT_EQ(rules(), shifted);

  rules()[1]["timeouts"]["request"] = "1s";
  shop.Steer(WithTesters());
  EXPECT_EQ(rules(), shifted);

  rules() = written;
  shop.Reach(WithTesters());
  EXPECT_EQ(rules(), shifted);

  rules()[0]["timeouts"]["request"] = "9s";
  shop.Steer(WithTesters());
  ASSERT_EQ(rules().size(), 2);
  EXPECT_EQ(rules()[1]["timeouts"]["request"], "9s");

  rules()[0] = RuleTo("other");
  shop.Steer(WithTesters());
  EXPECT_EQ(rules(), Json::array({RuleTo("other")}));
}

TEST_F(Testers, TheirRuleGoesWithoutARecordAMemoryOrADeployment) {
  rules() = Json::array({RuleTo("web")});
  const Json written = rules();
  shop.Reach(WithTesters());
  rules()[0] = written[0];
  shop.route()["metadata"].erase("annotations");
  shop.recollection = {};
  shop.subject = {"shop", "web"};
  shop.Reach({});
  EXPECT_EQ(rules(), written);
  EXPECT_EQ(shop.objects.size(), 3);
}

TEST_F(Testers, ASimilarRuleOfTheUsersStays) {
  const std::string match = R"({"path": {"value": "/beta"},
      "headers": [{"type": "Exact", "name": "x-canary", "value": "yes"}]})";
  rules().push_back(RuleMatching("web-new", match));
  const Json written = rules();
  shop.Reach(WithTesters());
  ASSERT_EQ(rules().size(), 3);
  Json copy = rules()[2];
  copy["matches"][0]["headers"][0]["name"] = "x-qa";
  rules().push_back(copy);
  shop.Reach({});
  ASSERT_EQ(rules().size(), 3);
  EXPECT_EQ(rules()[1], written[1]);
  EXPECT_EQ(rules()[2]["matches"], copy["matches"]);
}

TEST_F(Testers, TheRulesOfAnotherDeploymentStayAndTakeRoom) {
  rules().push_back(RuleMatching("other", R"({"path": {"value": "/docs"}})"));
  Json theirs = RuleMatching("other", R"({"path": {"value": "/docs"}, "headers":
      [{"type": "Exact", "name": "x-canary", "value": "yes"}]})");
  theirs["backendRefs"] = {{{"name", "other"}, {"weight", 0}},
                           {{"name", "other-next"}, {"weight", 186}}};
  rules().push_back(theirs);
  const Json written = rules();
  shop.Reach(WithTesters());
  ASSERT_EQ(rules().size(), 4);
  std::swap(rules()[2], rules()[3]);
  EXPECT_EQ(shop.Steer(WithTesters()), Lines{});
  shop.Reach({});
  EXPECT_EQ(rules(), written);

  while (rules().size() < 15) rules().push_back(rules()[1]);
  EXPECT_EQ(Problem(), "");
  rules().push_back(rules()[1]);
  EXPECT_THAT(Problem(), testing::HasSubstr("it would have 17 rules"));
}

TEST_F(Testers, ARuleThatCannotBeCopiedIsAProblem) {
  Json many_matches = RuleTo("web");
  Json many_headers = RuleTo("web");
  for (int each = 0; each < 64; ++each) many_matches["matches"].push_back({{"method", "GET"}});
  for (int each = 0; each < 16; ++each)
    many_headers["matches"][0]["headers"].push_back({{"name", std::to_string(each)}});
  const struct {
    Json rule;
    const char* problem;
  } rows[] = {
      {RuleTo("web", R"({"name": "admin"})"), "calls rule 2 \"admin\""},
      {RuleMatching("web", R"({"headers": [{"name": "X-Canary", "value": "no"}]})"),
       "already matches the testers' header x-canary in rule 2"},
      {RuleTo("", R"({"backendRefs": [{"name": "web", "weight": 80}, {"name": "other"}]})"),
       "another backend in rule 2"},
      {RuleTo("", R"({"backendRefs": [{"name": "web"}, {"name": "other"}]})"),
       "another backend in rule 2"},
      {many_matches, "it would have 130 matches"},
      {many_headers, "only 16 headers"},
  };
  shop.Reach(WithTesters());
  for (const auto& row : rows) {
    rules().push_back(row.rule);
    EXPECT_THAT(Problem(), testing::HasSubstr(row.problem));
    shop.Reach(WithTesters());
    EXPECT_EQ(shop.Look().traffic().testers, "") << row.problem;
    rules().erase(1);
    shop.Reach(WithTesters());
    EXPECT_EQ(shop.Look().traffic().testers, "x-canary: yes") << row.problem;
  }
}

TEST_F(Testers, TheirRuleMayNotOutrankAnother) {
  const char* query = R"({"queryParams": [{"name": "q", "value": "1"}]})";
  const struct {
    const char* name;
    const char* ours;
    const char* theirs;
    bool theirs_is_first;
    const char* clash;
  } rows[] = {
      {"a longer path wins", "{}", R"({"path": {"value": "/docs"}})", false, nullptr},
      {"an exact path wins", "{}", R"({"path": {"type": "Exact", "value": "/"}})", false, nullptr},
      {"a method wins", "{}", R"({"method": "GET"})", false, nullptr},
      {"a header wins the tie", "{}", R"({"headers": [{"name": "a"}]})", false, nullptr},
      {"a parameter loses", "{}", query, false, "outrank rule"},
      {"an earlier equal loses", "{}", "{}", true, "outrank rule 1"},
      {"a later equal had nothing", "{}", "{}", false, nullptr},
      {"a header loses to both", query, R"({"headers": [{"name": "a"}]})", false, "outrank rule 2"},
      {"no request fits both", R"({"queryParams": [{"name": "q", "value": "2"}]})", query, true,
       nullptr},
      {"patterns may overlap", R"({"path": {"type": "RegularExpression", "value": "/.*"}})",
       R"({"path": {"type": "RegularExpression", "value": "/a.*"}})", true, "outrank rule 1"},
      {"it has the testers", "{}", R"({"headers": [{"name": "x-canary", "value": "yes"}]})", false,
       "compete for the header x-canary with rule 2"},
      {"it has another value", "{}", R"({"headers": [{"name": "x-canary", "value": "no"}]})", false,
       nullptr},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    rules() = {RuleMatching("web", row.ours), RuleMatching("other", row.theirs)};
    if (row.theirs_is_first) std::swap(rules()[0], rules()[1]);
    if (row.clash != nullptr) {
      EXPECT_THAT(Problem(), testing::HasSubstr(row.clash));
    } else {
      EXPECT_EQ(Problem(), "");
    }
  }
}

TEST_F(Testers, TheirRuleMayNotOutrankAnotherRouteOfTheSameHost) {
  shop.route()["metadata"]["creationTimestamp"] = "2026-02-01T00:00:00Z";
  shop.route()["spec"]["hostnames"] = {"shop.example.com"};
  Json spec = shop.route()["spec"];
  spec["rules"] = Json::array({RuleMatching("other", R"({"headers": [{"name": "a"}]})")});
  shop.Add("HTTPRoute", "beta", spec);
  Json& beta = shop.objects["HTTPRoute/beta"];
  beta["metadata"]["creationTimestamp"] = "2026-01-01T00:00:00Z";
  EXPECT_EQ(Problem(), "");
  beta["metadata"]["creationTimestamp"] = "2026-03-01T00:00:00Z";
  EXPECT_THAT(Problem(), testing::HasSubstr("outrank rule 1 of httproute/beta"));
  beta["spec"]["hostnames"] = {"beta.example.com"};
  EXPECT_EQ(Problem(), "");
  beta["spec"].erase("hostnames");
  EXPECT_NE(Problem(), "");
  beta["spec"]["parentRefs"][0]["name"] = "side";
  EXPECT_EQ(Problem(), "");
}

TEST_F(Testers, AGrpcRouteRanksByServiceAndMethod) {
  shop.Add("GRPCRoute", "web", shop.route()["spec"]);
  shop.subject.named = {{RouteKind::kGrpc, "web"}};
  Json& grpc = shop.objects["GRPCRoute/web"]["spec"]["rules"];
  grpc.push_back(RuleMatching("other", R"({"method": {"service": "Docs"}})"));
  const Json written = grpc;
  shop.Reach(WithTesters());
  EXPECT_EQ(
      grpc[2]["matches"],
      Json::parse(R"([{"headers": [{"type": "Exact", "name": "x-canary", "value": "yes"}]}])"));
  shop.Reach({});
  EXPECT_EQ(grpc, written);

  grpc.push_back(RuleMatching("web", R"({"method": {"service": "Docs"}})"));
  EXPECT_THAT(Problem(), testing::HasSubstr("for rule 3, which would outrank rule 2"));
}

}  // namespace
}  // namespace deployment_controller::traffic

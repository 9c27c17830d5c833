#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "analysis/checks_file.h"
#include "convert/bounds.h"
#include "convert/check_catalog.h"
#include "convert/promql.h"
#include "test/unit/convert/conversion.h"

namespace deployment_controller::convert {
namespace {

const std::string kAnalysis =
    "{templates: [{templateName: t}], args: [{name: hash, valueFrom: {podTemplateHashValue: "
    "Latest}}, "
    "{name: old, valueFrom: {podTemplateHashValue: Stable}}, {name: ns, valueFrom: {fieldRef: "
    "{fieldPath: metadata.namespace}}}]}";

std::string QueryTemplate(const std::string& query, const std::string& more = "",
                          const std::string& address = "http://prom:9090") {
  return Manifest("argoproj.io/v1alpha1", "AnalysisTemplate", "t",
                  "metrics: [{name: m, successCondition: 'result[0] < 5', " + more +
                      "provider: {prometheus: {address: '" + address + "', query: '" + query +
                      "'}}}]");
}

std::string AnalysedAtOneStep(const std::string& later_steps = "") {
  return RolloutWith("canary: {canaryService: next, steps: [{setWeight: 10}, {analysis: " +
                     kAnalysis + '}' + later_steps + "]}");
}

TEST(Conditions, KeepTheirDirectionAndTheirEdge) {
  const struct {
    const char *success, *failure, *want;
  } cases[] = {
      {"result[0] < 0.05", "", "< 0.05;"},
      {"result[0]>=0.95", "", "> 0.949999999;"},
      {"result <= 0", "", "< 0.000000001;"},
      {"100 > asFloat(result[0])", "", "< 100;"},
      {"result[0] < 2e9 && result[0] > -1", "", "> -1;< 2000000000;"},
      {"", "result[0] >= 10", "< 10;"},
      {"", "result[0] > 10 || result[0] <= 1", "> 1;< 10.000000001;"},
      {"result[0] > 1", "result[0] <= 1", "> 1;"},
      {"result[0] > 0.95", "result[0] < 0.9", "gate"},
      {"len(result) == 0 || result[0] > 0.9", "", "gate"},
      {"result[0] < 1 || result[0] > 9", "", "gate"},
      {"", "result[0] > 1 && result[0] < 9", "gate"},
      {"result[0] == 1", "", "gate"},
      {"result[1] < 1", "", "gate"},
      {"result[0] < inf", "", "gate"},
      {"", "", "gate"},
  };
  for (const auto& c : cases) {
    const kube::Result<std::vector<Bound>> bounds = BoundsOfConditions(c.success, c.failure);
    std::string got = bounds ? "" : "gate";
    for (const Bound& bound : bounds ? *bounds : std::vector<Bound>())
      got += *bound.LimitText() + ';';
    EXPECT_EQ(got, c.want) << c.success << " / " << c.failure;
  }
}

TEST(Queries, MeasureTheSamePods) {
  const std::pair<const char*, const char*> cases[] = {
      {R"(sum(rate(e{namespace="{{args.ns}}",rollouts_pod_template_hash="{{args.hash}}"}[5m])))",
       R"(sum(rate(e{namespace="$namespace",pod=~"$pods"}[5m])))"},
      {R"(max(e{pod_name=~"web-{{args.hash}}-.*"}) or vector(0))",
       R"(max(e{pod_name=~"$pods"}) or vector(0))"},
      {R"(sum(e{path=~"/a  #b$"})   # canary)", R"('sum(e{path=~"/a  #b$"})')"},
  };
  for (const auto& [query, want] : cases) {
    const Conversion done(AnalysedAtOneStep() +
                          QueryTemplate(query, "initialDelay: 1m, interval: 30s, count: 5, "));
    EXPECT_EQ(done.Setting("canary"), "10% 3m");
    EXPECT_THAT(done.checks, HasSubstr(std::string("value: ") + want + '\n'));
    const auto file = analysis::ParseChecksFile("checks.yaml", done.checks);
    ASSERT_TRUE(file);
    EXPECT_EQ(file->prometheus.url, "http://prom:9090");
    EXPECT_TRUE(file->LimitsOf(done.Setting("checks")));
  }
}

TEST(Queries, BecomeAGateWhenInDoubt) {
  const std::pair<std::string, const char*> cases[] = {
      {QueryTemplate(R"(sum(e{service="next.shop.svc"}))"), "will not stand for the same pods"},
      {QueryTemplate(R"(sum(e{canary!=""}))"), "will not stand for the same pods"},
      {QueryTemplate(R"(sum(e{version="1.2"}))"), "may change with each release"},
      {QueryTemplate(R"(sum(e{pod!~".*{{args.hash}}.*"}))"), "no sure equivalent"},
      {QueryTemplate(R"(sum(e{pod=~".*{{args.old}}.*"}))"), "no fixed value"},
      {QueryTemplate(R"(sum(e{rollouts_pod_template_hash="{{args.hash}}"}) or vector(0))"),
       "would give a default"},
      {QueryTemplate(R"(sum(e{path="$window"}))"), "for a variable"},
      {QueryTemplate("sum by (code) (e)"), "several series"},
      {QueryTemplate("sum by (le) (e)"), "several series"},
      {QueryTemplate("rate(e[5m]) / scalar(sum(a))"), "several series"},
      {QueryTemplate(R"(e{a="b"} / on() group_left sum(a))"), "several series"},
      {QueryTemplate(R"(sum(a) + {job="b"})"), "several series"},
      {QueryTemplate("histogram_quantile(0.9, sum without (le) (e))"), "several series"},
      {QueryTemplate(R"(sum(e{upstream=~"ne.*"}))"), "will not stand for the same pods"},
      {QueryTemplate(R"(sum(e{upstream!~"(a|n.x)t-[0-9]+"}))"), "will not stand for the same pods"},
      {QueryTemplate(R"(sum(e{upstream=~"n[\\w-]+"}))"), "will not stand for the same pods"},
      {QueryTemplate(R"(sum(e{upstream=~"shop-cana.*"}))"), "will not stand for the same pods"},
      {QueryTemplate("sum(e)", "consecutiveSuccessLimit: 3, "),
       "consecutiveSuccessLimit has no equivalent"},
      {QueryTemplate("sum(e)", "", "http://me:hunter2@prom"), "has credentials"},
      {QueryTemplate("sum(e)", "", "prom"), "would not take"},
  };
  for (const auto& [analysis_template, reason] : cases) {
    SCOPED_TRACE(analysis_template);
    const Conversion done(AnalysedAtOneStep() + analysis_template);
    EXPECT_EQ(done.Setting("canary"), "10% manual");
    EXPECT_EQ(done.Setting("checks") + done.checks, "");
    EXPECT_THAT(done.notes, AllOf(HasSubstr("\"m\" becomes a manual gate"), HasSubstr(reason),
                                  Not(HasSubstr("hunter2"))));
  }
}

TEST(Queries, OfOneStepJudgeOthersOnlyIfSizeMakesNoDifference) {
  const std::string rollout = AnalysedAtOneStep(", {setWeight: 50}");
  for (const char* query : {"sum(e)", "sum(e) / 1024", "1 / sum(e)", "sum(e) / 2 + sum(a)",
                            "sum(e) / 2 * sum(a)", "sum(e) + 1 / sum(a)"})
    EXPECT_EQ(Conversion(rollout + QueryTemplate(query)).Setting("canary"), "10% manual, 50% 0s")
        << query;
  for (const char* query :
       {"sum(e) / sum(a)", "sum(e) * 100 / (1 + sum(a offset 5m))", "avg(e / on(pod) a)",
        R"(sum(e{code=~"5..|4\\d{2}", path=~".+", verb=~"[a-z]+"}) / sum(a))",
        "histogram_quantile(0.9, sum(rate(e[1m])) by (le))"})
    EXPECT_EQ(Conversion(rollout + QueryTemplate(query)).Setting("canary"), "10% 1m, 50% 0s")
        << query;
}

TEST(Queries, DoNotPassAPreviewAlone) {
  const Conversion done(
      RolloutWith("blueGreen: {activeService: web, prePromotionAnalysis: " + kAnalysis + '}') +
      QueryTemplate("sum(a) / sum(b)"));
  EXPECT_EQ(done.Setting("canary"), "preview 1m, preview manual, 100% 30s");
}

TEST(Queries, GoIntoACommentOrANewFile) {
  const std::string input = ::testing::TempDir() + "convert-" + std::to_string(getpid());
  const std::string checks = input + "-checks";
  std::ofstream(input) << AnalysedAtOneStep() << QueryTemplate("sum(e)");
  const Conversion want(AnalysedAtOneStep() + QueryTemplate("sum(e)"));
  std::ostringstream with_comment;
  std::ostringstream plain;
  std::ostringstream notes;

  EXPECT_TRUE(convert::Run({input}, "", with_comment, notes));
  EXPECT_THAT(with_comment.str(), HasSubstr("#       value: sum(e)\n" + want.text));
  EXPECT_TRUE(convert::Run({input}, checks, plain, notes));
  EXPECT_TRUE(analysis::LoadChecksFile(checks));
  const kube::Result<void> again = convert::Run({input}, checks, plain, notes);
  EXPECT_THAT(again ? "" : again.error().message, HasSubstr("give --checks-output another name"));
  EXPECT_EQ(plain.str(), want.text);
  std::filesystem::remove(input);
  std::filesystem::remove(checks);
}

TEST(Queries, OfADryRunDecideNothing) {
  const Conversion done(RolloutWith("canary: {analysis: {templates: [{templateName: t}], dryRun: "
                                    "[{metricName: m}]}, steps: [{setWeight: 10}]}") +
                        QueryTemplate("sum(e)"));
  EXPECT_EQ(done.Setting("canary") + done.Setting("checks"), "10% 0s");
  EXPECT_THAT(done.notes, HasSubstr("dry run"));
}

TEST(Queries, ByPingPongServicesOrSubsetsBecomeAGate) {
  const std::string rollout = RolloutWith(
      "canary: {pingPong: {pingService: one, pongService: two}, trafficRouting: {istio: "
      "{destinationRule: {canarySubsetName: next}}}, steps: [{setWeight: 10}, {analysis: " +
      kAnalysis + "}]}");
  for (const char* query : {R"(sum(e{service="two"}))", R"(sum(e{subset="next"}))"})
    EXPECT_EQ(Conversion(rollout + QueryTemplate(query)).Setting("canary"), "10% manual") << query;
}

TEST(Queries, WithALongRangeAreNotedAsSlower) {
  const auto notes = [](const char* more) {
    return Conversion(AnalysedAtOneStep() + QueryTemplate("sum(rate(e[5m]))", more)).notes;
  };
  EXPECT_THAT(notes("interval: 30s, "), HasSubstr("needs about 10 minutes to abort"));
  EXPECT_THAT(notes("interval: 5m, failureLimit: 3, "), Not(HasSubstr("to abort")));
}

TEST(Queries, OfASecondPrometheusNameBothAddresses) {
  CheckCatalog catalog;
  std::vector<std::string> limits;
  ASSERT_TRUE(catalog.Add({"a", "http://one", "sum(a)", {{.amount = 1}}}, limits));
  const auto second = catalog.Add({"b", "http://two", "sum(b)", {{.amount = 1}}}, limits);
  ASSERT_FALSE(second);
  EXPECT_THAT(second.error().message, AllOf(HasSubstr("http://one"), HasSubstr("http://two")));
}

TEST(Queries, NameTheStartingStepThatTheyLose) {
  const Conversion done(
      RolloutWith("canary: {analysis: {startingStep: 1, templates: [{templateName: t}]}, steps: "
                  "[{setWeight: 10}, {setWeight: 50}]}") +
      QueryTemplate("sum(a) / sum(b)"));
  EXPECT_THAT(done.notes, HasSubstr("analysis.startingStep is not carried over"));
}

TEST(Queries, JudgeOtherSizesOnlyIfTheirResultDoesNotGrowWithTheCanary) {
  const std::pair<const char*, bool> cases[] = {
      {"sum(a{x=\"y\"}) / sum(b)", true},
      {"100 * (sum(a) + sum(b)) / sum(c)", true},
      {"1 - sum(a or vector(0)) / clamp_min(sum(b), 1)", true},
      {"sum(a) / sum(b) + sum(c) / sum(d)", true},
      {"sum(a) + sum(b) / sum(c)", false},
      {"sum(a) / sum(b) * sum(c)", false},
      {"sum(a) / sum(b) / sum(c)", false},
      {"sum(a) / 2", false},
      {"1 / sum(a)", false}};
  for (const auto& [query, is_ratio] : cases) {
    EXPECT_EQ(static_cast<bool>(TranslateQuery(query, {.judged_only_some_steps = true})), is_ratio)
        << query;
  }
}

}  // namespace
}  // namespace deployment_controller::convert

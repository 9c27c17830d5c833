#include "analysis/error_series.h"

#include "test/unit/analysis/samples.h"

namespace deployment_controller::analysis {
namespace {

struct Search {
  Lack result = Lack::kNone;
  std::vector<std::string> queries;
};

Search LookFor(const std::string& bad, const std::vector<Lack>& answers) {
  Search search;
  search.result = LookForErrorSeries(*Query::Parse(bad, {"metric"}), {"shop", "web", "web-1"},
                                     {{"metric", "failed_total"}}, [&](const std::string& query) {
                                       search.queries.push_back(query);
                                       return Answer{answers.at(search.queries.size() - 1)};
                                     });
  return search;
}

TEST(ErrorSeries, AreSoughtInTheWholeNamespaceWithTheirLabelsAtAnyValue) {
  const std::pair<std::string, std::string> cases[] = {
      {R"(sum(increase(r{namespace="$namespace", pod=~"$pods", code=~"5.."}[$window])))",
       R"(r{namespace="shop",pod=~".+",code!=""})"},
      {R"(increase($metric { ns = '$namespace' , } [$window]))", "failed_total{ns='shop'}"},
      {R"(r{a!="x", b!~"y", c!="", d=~".+", e="", f=".+"})", R"(r{f!=""})"},
      {R"(r{path="/a,}\"{", job=`\`} # other{x="y"})", R"(r{path!="",job!=""})"},
      {R"(r{code="500"} or r{code="503"} or {__name__="s", a="b"})",
       R"(r{code!=""} or {__name__="s",a!=""})"},
      {R"({"my.errors", "my.code"="500"})", R"({"my.errors","my.code"!=""})"},
      {"increase(job:errors[$window])", "job:errors{}"},
      {"max_over_time(sum(${deployment}_errors{})[$window:1m])", "web_errors{}"},
  };
  for (const auto& [bad, selectors] : cases) {
    EXPECT_THAT(LookFor(bad, {Lack::kNone}).queries,
                testing::ElementsAre("count(" + selectors + ')'));
  }
}

TEST(ErrorSeries, AreUnknownOnlyIfTheLastWeekHasNoneEither) {
  const std::string bad = "a{} or b{}";
  const Search earlier = LookFor(bad, {Lack::kEmpty, Lack::kNone});
  EXPECT_EQ(earlier.result, Lack::kNone);
  EXPECT_EQ(earlier.queries.back(), "count(last_over_time(a{}[7d]) or last_over_time(b{}[7d]))");
  EXPECT_EQ(LookFor(bad, {Lack::kEmpty, Lack::kEmpty}).result, Lack::kNoErrorSeries);
  EXPECT_EQ(LookFor(bad, {Lack::kEmpty, Lack::kRejected}).result, Lack::kRejected);
  EXPECT_EQ(LookFor(bad, {Lack::kTimeout}).result, Lack::kTimeout);
}

TEST(ErrorSeries, MustAllBeThereUnlessTheQueryHasAlternatives) {
  const std::string bad = "sum(all{}) - sum(sucesses{})";
  EXPECT_EQ(LookFor(bad, {Lack::kNone, Lack::kEmpty, Lack::kEmpty}).result, Lack::kNoErrorSeries);
  EXPECT_EQ(LookFor(bad, {Lack::kNone, Lack::kNone}).result, Lack::kNone);
}

TEST(ErrorSeries, AreNotSoughtForAQueryThatNamesNoMetric) {
  for (const char* bad : {"vector(0) > 0", "{}", R"(r{a="b)", "} [5m]"}) {
    EXPECT_EQ(LookFor(bad, {}).result, Lack::kNone) << bad;
  }
}

}  // namespace
}  // namespace deployment_controller::analysis

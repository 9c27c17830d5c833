// The checks annotation, the results on a ReplicaSet, the checks file, and Prometheus' replies.

#include <glog/logging.h>

#include <cctype>
#include <cmath>

#include "analysis/prometheus.h"
#include "analysis/result_text.h"
#include "test/fuzz/targets.h"

namespace kube::test {
namespace {

namespace analysis = deployment_controller::analysis;

bool RoundTripLimits(std::string_view input) {
  const Result<std::vector<analysis::Limit>> limits = analysis::ParseLimits(input);
  if (!limits) {
    CHECK_LT(limits.error().message.size(), 350U);
    return false;
  }
  CHECK(!limits->empty() && limits->size() <= analysis::kMostLimits);
  for (const analysis::Limit& limit : *limits) {
    CHECK(std::isfinite(limit.Bound()));
    CHECK(analysis::ParseLimits(limit.ToString())->front() == limit);
  }
  return true;
}

// Whatever a tenant writes, the operator's query keeps its strings, brackets and selectors.
bool KeepValuesInTheirPlaces(std::string_view input) {
  static const analysis::ChecksFile file =
      *analysis::ParseChecksFile("f",
                                 "prometheus: {url: 'http://p'}\nchecks: {r: {parameters: [m, v], "
                                 "value: 'f($m{l=\"$v\", p=~\"$pods\"})'}}");
  const Result<std::vector<analysis::Limit>> limits = file.LimitsOf(input);
  if (!limits) return false;
  for (const analysis::Limit& limit : *limits) {
    std::string query =
        file.checks.at("r").value.Expand({.whole_namespace = true}, {}, limit.arguments);
    CHECK_GT(query.find('-'), query.find('"'));
    std::erase_if(query, [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c == ':' || c == '.' || c == '-';
    });
    CHECK_EQ(query, "({=\"\", =~\"+\"})");
  }
  return true;
}

bool RoundTripResults(std::string_view input) {
  const std::optional<analysis::Results> results = analysis::Results::Parse(input);
  if (!results) return false;
  CHECK(analysis::Results::Parse(results->ToString()) == results);
  CHECK(!analysis::Summarize(results->checks).empty());
  for (const analysis::CheckResult& each : results->checks) CHECK(!StandingText(each).empty());
  return true;
}

bool ReadChecksFile(std::string_view input) {
  if (MayNameAFile(input)) return false;
  const Result<analysis::ChecksFile> file = analysis::ParseChecksFile("f", std::string(input));
  if (!file) {
    CHECK_EQ(file.error().message.find('\n'), std::string::npos);
    return false;
  }
  for (const auto& [name, check] : file->checks) {
    analysis::Arguments arguments;
    for (const std::string& parameter : check.parameters) arguments[parameter] = "c";
    CHECK(!check.value.Expand({"a", "b"}, {}, arguments).empty());
  }
  return true;
}

bool ReadAnswer(std::string_view input) {
  CHECK(analysis::DecodeAnswer(400, input).lack != analysis::Lack::kNone);
  const analysis::Answer answer = analysis::DecodeAnswer(200, input);
  CHECK(std::isfinite(answer.number));
  return answer.lack == analysis::Lack::kNone;
}

}  // namespace

FuzzTarget LimitsTarget() {
  return {"limits",
          RoundTripLimits,
          {"error-rate < 1%, latency < 1.5x", "A_b>-.5\r\nc <2. X,",
           "r(a=b, C = d:e) < 1m30s, v < 300 ms"}};
}

FuzzTarget ParametersTarget() {
  return {
      "parameters", KeepValuesInTheirPlaces, {"r(m=a:b_c v=5..-x) < 1", "R ( V = 1,\nM=2 ) > 2x"}};
}

FuzzTarget CheckResultsTarget() {
  return {"check-results",
          RoundTripResults,
          {"v1 attempt=1 measured=1700000000250 revision=2 step=1 window=30000\n"
           "v1 canary=1.5 canary-total=20 check=e<3% kind=ratio stable=0 stable-total=60 "
           "standing=undecided\n"
           "v1 canary=0.5 check=v>2x kind=value stable-lack=timeout standing=no_data strikes=2",
           "v1 attempt=1 measured=1 revision=2 step=1 window=30000\n"
           "v1 canary=0.5 check=v>2x kind=value standing=no_data unseen=30"}};
}

FuzzTarget ChecksFileTarget() {
  return {
      "checks-file",
      ReadChecksFile,
      {"prometheus: {url: 'http://p:9090/a', headers: {A: b}, timeout: 1s, queriesPerSecond: 9}\n"
       "interval: 30s\nchecks:\n  e: {bad: 'a[$window]', total: '${pods} $1'}\n  v:\n    value: "
       "up\n  p: {parameters: [m], value: '$m{a=\"$m\"}[5m] # $x'}"}};
}

FuzzTarget AnswerTarget() {
  return {"prometheus-reply",
          ReadAnswer,
          {R"({"status":"success","data":{"resultType":"vector","result":[{"value":[1,"2e3"]}]}})",
           R"({"status":"success","error":"e","data":{"resultType":"scalar","result":[1,"0"]}})"}};
}

}  // namespace kube::test

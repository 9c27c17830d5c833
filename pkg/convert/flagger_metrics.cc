#include "convert/flagger_metrics.h"

#include <vector>

#include "convert/bounds.h"
#include "convert/placeholders.h"

namespace deployment_controller::convert {
namespace {

constexpr std::string_view kSuccessRate = "request-success-rate";
constexpr std::string_view kRequestDuration = "request-duration";

// The series behind Flagger's two built-in metrics.
struct BuiltInSeries {
  std::string_view provider;
  const char* counter;
  const char* histogram;
  const char* labels;
  const char* success;
  const char* to_milliseconds;
};

constexpr const char* kPodLabels =
    R"(kubernetes_namespace="{{namespace}}", kubernetes_pod_name=~"{{target}}-[0-9a-z]+-[0-9a-z]+")";
constexpr BuiltInSeries kBuiltInSeries[] = {
    {"istio", "istio_requests_total", "istio_request_duration_milliseconds_bucket",
     R"(reporter="destination", destination_workload_namespace="{{namespace}}", destination_workload="{{target}}")",
     R"(response_code!~"5.*")", ""},
    {"linkerd", "response_total", "response_latency_ms_bucket",
     R"(namespace="{{namespace}}", deployment="{{target}}", direction="inbound")",
     R"(classification!="failure")", ""},
    {"kubernetes", "http_request_duration_seconds_count", "http_request_duration_seconds_bucket",
     kPodLabels, R"(status!~"5.*")", " * 1000"},
    {"gatewayapi", "http_request_duration_seconds_count", "http_request_duration_seconds_bucket",
     kPodLabels, R"(status!~"5.*")", " * 1000"},
};

// The results are in Flagger's units, which are percent and milliseconds, so the limits stay.
kube::Result<std::string> BuiltInQuery(const std::string& provider, std::string_view metric) {
  for (const BuiltInSeries& series : kBuiltInSeries) {
    if (series.provider != provider.substr(0, provider.find(':'))) continue;
    const auto rate = [&](const std::string& name, const std::string& more_labels = "") {
      return "rate(" + name + '{' + series.labels + more_labels + "}[{{interval}}])";
    };
    if (metric == kRequestDuration)
      return "histogram_quantile(0.99, sum by (le) (" + rate(series.histogram) + "))" +
             series.to_milliseconds;
    return "100 * sum(" + rate(series.counter, std::string(", ") + series.success) + ") / sum(" +
           rate(series.counter) + ')';
  }
  return Because(provider.empty()
                     ? "its query depends on spec.provider, which the Canary does not set"
                     : "Flagger's query for the provider " + Quoted(provider) +
                           " does not select by pods");
}

kube::Result<std::vector<Bound>> BoundsOf(const Field& metric, bool threshold_is_upper) {
  const Field range = metric["thresholdRange"];
  std::vector<std::pair<Field, bool>> written = {{range["min"], false}, {range["max"], true}};
  if (const Field threshold = metric["threshold"]; !range)
    written = {{threshold, threshold_is_upper}};
  std::vector<Bound> bounds;
  for (const auto& [field, upper] : written) {
    if (!field) continue;
    const std::optional<double> amount = ParseNumber(field.Text());
    if (!amount) return Because(field.path() + " is not a plain number");
    bounds.push_back({.upper = upper, .amount = *amount});
  }
  if (bounds.empty()) return Because("it has no threshold");
  return bounds;
}

Placeholders PlaceholdersOf(const FlaggerCanary& canary, const Field& metric) {
  Placeholders values;
  values.Set("name", canary.object.name);
  values.Set("namespace", Mark::kNamespace);
  values.Set("target", Mark::kTarget);
  values.Set("service", canary.service);
  values.Set("interval", metric["interval"] ? metric["interval"].Text() : "1m");
  for (const Node& variable : metric["templateVariables"].Take().children)
    values.Set("variables." + variable.key, variable.Value());
  return values;
}

kube::Result<void> ReadTemplate(const FlaggerCanary& canary, const Field& reference,
                                Inventory& inventory, CheckCatalog::Metric& check) {
  const std::string& name = reference["name"].Text();
  const std::string& ns = reference["namespace"] ? reference["namespace"].Text() : canary.object.ns;
  Object* const found = inventory.Find(kFlaggerGroup, "MetricTemplate", ns, name);
  if (found == nullptr)
    return Because("the MetricTemplate " + Quoted(name) + " is not in the input");
  found->used = true;
  inventory.Spend(found->node.Weight(), canary.object);
  const Field spec = Field::SpecOf(*found);
  const Field provider = spec["provider"];
  if (const std::string& type = provider["type"].Text(); type != "prometheus")
    return Because("its provider is " + Quoted(type) + ", and the daemon asks only Prometheus");
  check.address = provider["address"].Text();
  check.query = spec["query"].Text();
  NoteUnread(spec, *found, inventory);
  return {};
}

}  // namespace

kube::Result<void> ConvertFlaggerMetric(const FlaggerCanary& canary, const Field& metric,
                                        kube::Duration time_to_fail, Inventory& inventory,
                                        Release& release) {
  CheckCatalog::Metric check{.name = metric["name"].Text(),
                             .address = canary.spec["metricsServer"].Text(),
                             .query = metric["query"].Text()};
  const bool is_built_in = check.name == kSuccessRate || check.name == kRequestDuration;
  if (const Field reference = metric["templateRef"]) {
    if (const auto read = ReadTemplate(canary, reference, inventory, check); !read)
      return read.error();
  }
  // Flagger then runs both queries against the one threshold.
  if (is_built_in && !check.query.empty())
    return Because("it has both the name of a built-in metric and a query");
  if (is_built_in) {
    const kube::Result<std::string> query = BuiltInQuery(canary.provider, check.name);
    if (!query) return query.error();
    check.query = *query;
  }
  if (check.query.empty()) return Because("it has no query");

  const kube::Result<std::string> filled = PlaceholdersOf(canary, metric).Fill(check.query);
  if (!filled) return filled.error();
  check.query = *filled;
  const kube::Result<std::vector<Bound>> bounds = BoundsOf(metric, check.name != kSuccessRate);
  if (!bounds) return bounds.error();
  check.bounds = *bounds;
  if (const std::vector<Field> unread = metric.Unread(); !unread.empty())
    return Because(unread.front().path() + " has no equivalent");
  return release.AddCheck(metric, check,
                          {.version_names = canary.version_names, .time_to_fail = time_to_fail});
}

}  // namespace deployment_controller::convert

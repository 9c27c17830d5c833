#include "convert/argo_analysis.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "apps/job.h"
#include "convert/bounds.h"
#include "convert/check_catalog.h"
#include "convert/host_name.h"
#include "convert/writer.h"
#include "kube/io/ascii.h"

namespace deployment_controller::convert {
namespace {

// A check needs two scrapes, even where its source took a single measurement.
constexpr std::chrono::minutes kShortestWatch(1);

// From the start of a metric to its last measurement.
kube::Result<kube::Duration> TimeOf(const Field& metric, const Placeholders& arguments) {
  const auto filled = [&](const char* key, const char* if_absent) {
    const kube::Result<std::string> text =
        arguments.Fill(metric[key] ? metric[key].Text() : if_absent);
    return text ? *text : "";
  };
  const auto delay = rollout::ParseLongDuration(filled("initialDelay", "0"));
  const auto interval = rollout::ParseLongDuration(filled("interval", "0"));
  const auto count = kube::io::ParseDecimal<uint16_t>(filled("count", "1"));
  const int64_t pauses = std::max(count.value_or(1) - 1, 0);
  if (!delay || !interval || !count || *delay > rollout::kLongestHold ||
      *interval > kube::Duration(rollout::kLongestHold) / (pauses + 1))
    return Because("its initialDelay, interval or count cannot be read");
  return *delay + *interval * pauses;
}

// Argo aborts at the first failure beyond the limit.
kube::Duration TimeToFail(const Field& metric) {
  const auto interval = rollout::ParseLongDuration(metric["interval"].Text());
  const auto limit = kube::io::ParseDecimal<uint16_t>(metric["failureLimit"].Text());
  return std::min<kube::Duration>(interval.value_or(kube::Duration::zero()),
                                  std::chrono::hours(24)) *
         (limit.value_or(0) + 1);
}

std::vector<std::string> PortsOf(const Object& service) {
  std::vector<std::string> ports;
  for (const Node& port : service.node["spec"]["ports"].Items())
    ports.push_back(port["port"].Value() + ':' + port["targetPort"].Value());
  std::ranges::sort(ports);
  return ports;
}

}  // namespace

void Replacement::AddSteps(const StepSize& size, Release& release) const {
  const bool has_checks = watch > kube::Duration::zero();
  if (has_checks) release.Hold(size, watch);
  for (const std::string& cron_job : cron_jobs) release.Test(size, cron_job);
  if (needs_gate) release.Gate(size);
}

Replacement ArgoAnalyses::Convert(const Field& analysis, Span span, bool judged_only_some_steps) {
  Run run{.analysis = analysis,
          .span = span,
          .setting = {surroundings_.version_names, judged_only_some_steps}};
  Gather(run);
  ReadArguments(analysis, run.arguments);
  for (const Field& metric : run.metrics) {
    const std::string& name = metric["name"].Text();
    const std::string what = "the metric " + Quoted(name);
    if (run.dry_runs.contains(name) || run.dry_runs.contains(".*") || run.dry_runs.contains("*")) {
      release_.Note(analysis, what + " is left out, since it is a dry run and decides nothing");
    } else if (const kube::Result<void> converted = ConvertMetric(metric, run); !converted) {
      release_.NoteGate(analysis, what, converted.error().message);
      run.replacement.needs_gate = true;
    }
  }
  if (run.metrics.empty() && !run.replacement.needs_gate) {
    release_.NoteGate(analysis, analysis.path(), "it leads to no metric that convert knows of");
    run.replacement.needs_gate = true;
  }
  return run.replacement;
}

// A template may name further templates, and all of them share their arguments.
void ArgoAnalyses::Gather(Run& run) {
  const auto gate_unknown = [&](const std::vector<Field>& fields, const std::string& of_template) {
    for (const Field& field : fields) {
      field.Take();
      release_.NoteGate(run.analysis, field.path() + of_template,
                        "it is unknown, and may be a misspelt safeguard");
      run.replacement.needs_gate = true;
    }
  };
  gate_unknown(run.analysis.MembersOtherThan({"templates", "args", "dryRun", "startingStep",
                                              "measurementRetention", "analysisRunMetadata"}),
               "");
  std::vector<Field> owners = {run.analysis};
  std::set<const Object*> seen;
  for (size_t index = 0; index < owners.size(); ++index) {
    const Field owner = owners[index];
    for (const Field& dry_run : owner["dryRun"].Items())
      run.dry_runs.insert(dry_run["metricName"].Text());
    for (const Field& reference : owner["templates"].Items()) {
      const std::string& name = reference["templateName"].Text();
      const std::string kind = reference["clusterScope"].Flag().value_or(false)
                                   ? "ClusterAnalysisTemplate"
                                   : "AnalysisTemplate";
      Object* const found = inventory_.Find(kArgoGroup, kind, rollout_.ns, name);
      if (found == nullptr) {
        release_.NoteGate(run.analysis, "the " + kind + ' ' + Quoted(name),
                          "it is not in the input");
        run.replacement.needs_gate = true;
      }
      if (found == nullptr || !seen.insert(found).second) continue;
      found->used = true;
      inventory_.Spend(found->node.Weight(), rollout_);
      const Field spec = owners.emplace_back(Field::SpecOf(*found));
      ReadArguments(spec, run.arguments);
      for (const Field& metric : spec["metrics"].Items()) run.metrics.push_back(metric);
      gate_unknown(
          spec.MembersOtherThan({"args", "metrics", "templates", "dryRun", "measurementRetention"}),
          " of " + Quoted(name));
      if (const Field retention = spec["measurementRetention"])
        inventory_.Note(*found, retention.line(), retention.path() + " is not carried over");
    }
  }
}

// A Secret, stable's hash and a label that may change with each release have no fixed value.
void ArgoAnalyses::ReadArguments(const Field& owner, Placeholders& arguments) const {
  for (const Field& argument : owner["args"].Items()) {
    const std::string name = "args." + argument["name"].Text();
    const Node& source = argument["valueFrom"].Take();
    const std::string& path = source["fieldRef"]["fieldPath"].Value();
    if (const Field value = argument["value"]; value && source.IsNull()) {
      arguments.Set(name, value.Text());
    } else if (source["podTemplateHashValue"].Value() == "Latest") {
      arguments.Set(name, Mark::kCanaryHash);
    } else if (path == "metadata.namespace") {
      arguments.Set(name, Mark::kNamespace);
    } else if (path == "metadata.name") {
      arguments.Set(name, rollout_.name);
    } else if (!source.IsNull()) {
      arguments.Forget(name);
    }
  }
}

kube::Result<void> ArgoAnalyses::ConvertMetric(const Field& metric, Run& run) {
  const bool has_pattern = std::ranges::any_of(run.dry_runs, [&](const std::string& each) {
    return each.find_first_of("*+?[(|") != std::string::npos ||
           MentionsWord(metric["name"].Text(), each);
  });
  inventory_.Spend(64 * run.dry_runs.size(), rollout_);
  if (has_pattern) return Because("a pattern under dryRun may cover it");

  metric.Ignore({"initialDelay", "interval", "count", "successCondition", "failureCondition",
                 "failureLimit", "inconclusiveLimit", "consecutiveErrorLimit"});
  const Field provider = metric["provider"];
  const bool is_job = static_cast<bool>(provider["job"]);
  if (is_job) {
    provider["job"].Ignore({"metadata", "spec"});
  } else if (provider["prometheus"]) {
    provider["prometheus"].Ignore(
        {"address", "query", "timeout", "authentication", "headers", "insecure"});
  }
  if (const std::vector<Field> unread = metric.Unread(); !unread.empty())
    return Because("its template's " + unread.front().path() + " has no equivalent");
  return is_job ? ConvertJob(metric, run) : ConvertQuery(metric, run);
}

kube::Result<void> ArgoAnalyses::ConvertQuery(const Field& metric, Run& run) {
  const Field prometheus = metric["provider"]["prometheus"];
  if (!prometheus["query"]) return Because("it has no query");
  std::string address = prometheus["address"].Text();
  std::string query = prometheus["query"].Text();
  std::string success = metric["successCondition"].Text();
  std::string failure = metric["failureCondition"].Text();
  for (std::string* const text : {&address, &query, &success, &failure}) {
    const kube::Result<std::string> filled = run.arguments.Fill(*text);
    if (!filled) return filled.error();
    *text = *filled;
  }
  const kube::Result<std::vector<Bound>> bounds = BoundsOfConditions(success, failure);
  if (!bounds) return bounds.error();
  const kube::Result<kube::Duration> time = TimeOf(metric, run.arguments);
  if (!time) return time.error();
  if (metric["failureLimit"].Text().starts_with('-')) return Because("its failures abort nothing");

  const std::string& name = metric["name"].Text();
  const CheckCatalog::Metric check{
      .name = name, .address = address, .query = query, .bounds = *bounds};
  run.setting.time_to_fail = TimeToFail(metric);
  if (const auto added = release_.AddCheck(run.analysis, check, run.setting); !added)
    return added.error();
  run.replacement.watch = std::max<kube::Duration>({run.replacement.watch, *time, kShortestWatch});

  for (const char* key : {"authentication", "headers", "insecure", "timeout"}) {
    if (!prometheus[key]) continue;
    release_.Note(run.analysis,
                  "the metric " + Quoted(name) + " sets " + key +
                      ", which is not carried over. See to it under prometheus in the checks file");
  }
  if (metric["initialDelay"]) {
    release_.Note(run.analysis, "the metric " + Quoted(name) +
                                    " has an initialDelay, and a check has none. If the pods need "
                                    "a warm-up, set minReadySeconds to its length");
  }
  return {};
}

kube::Result<void> ArgoAnalyses::ConvertJob(const Field& metric, Run& run) {
  if (run.span == Span::kBackground)
    return Because("a Job can hold a step, but cannot run beside all steps");
  Node job = metric["provider"]["job"].Take();
  if (!job["spec"]["template"]["spec"].IsMapping()) return Because("its Job has no pod template");

  kube::Result<void> filled;
  job.ForEachScalar([&](Node& scalar) {
    if (!filled || scalar.text.find("{{") == std::string::npos) return;
    kube::Result<std::string> text = run.arguments.Fill(scalar.text);
    if (!text) {
      filled = text.error();
      return;
    }
    if (!rollout_.ns.empty())
      absl::StrReplaceAll({{std::string(1, static_cast<char>(Mark::kNamespace)), rollout_.ns}},
                          &*text);
    if (HasMark(*text))
      filled = Because("its Job needs Argo's hash, or a namespace that the input does not give");
    inventory_.Spend(text->size(), rollout_);
    scalar.text = *text;
    scalar.quoted = true;
  });
  if (!filled) return filled;
  if (const auto pointed = PointAtCanaryService(job, metric, run); !pointed) return pointed.error();

  const std::string& metric_name = metric["name"].Text();
  const std::string name = AsName(rollout_.name + '-' + metric_name, 45) + '-' +
                           Fingerprint(rollout_.name + '\n' + ToYaml(job));
  run.replacement.cron_jobs.push_back(name);
  const bool repeats = metric["count"] && metric["count"].Text() != "1";
  release_.Note(run.analysis,
                "the metric " + Quoted(metric_name) + " becomes the CronJob " + name +
                    ". Its Job runs once" + (repeats ? ", whatever count says," : "") +
                    " and must succeed within progressDeadlineSeconds" +
                    (metric["initialDelay"] ? ". Its initialDelay is not carried over" : ""));
  if (!cron_jobs_.insert(name).second) return {};

  Node cron_job = NewObject("batch/v1", "CronJob", name, rollout_);
  cron_job.Ensure({"metadata", "annotations"}).Set(apps::kTestOffer, Node::Text("true"));
  cron_job.Set("spec", Node::Mapping({{"schedule", Node::Text("@yearly")},
                                      {"suspend", Node::Plain("true")},
                                      {"jobTemplate", job}}));
  rollout_.made.push_back(std::move(cron_job));
  return {};
}

// The daemon gives each container the name of the canary's Service, and the kubelet fills it in.
kube::Result<void> ArgoAnalyses::PointAtCanaryService(Node& job, const Field& metric,
                                                      const Run& run) {
  const std::string& host = surroundings_.canary_service;
  const HostName host_name{host, rollout_.ns};
  std::vector<std::string> places;
  for (const char* list : {"initContainers", "containers"}) {
    for (Node& container : job.ItemsAt({"spec", "template", "spec", list})) {
      const std::string of_container = " of the container " + Quoted(container["name"].Value());
      const auto replace = [&](Node& scalar, const std::string& place, bool is_host) {
        if (!host_name.Replace(scalar.text, "$(CANARY_SERVICE)", is_host)) return;
        scalar.quoted = true;
        places.push_back(place + of_container);
      };
      for (const char* key : {"command", "args"}) {
        size_t index = 0;
        for (Node& word : container.ItemsAt({key}))
          replace(word, std::string(key) + '[' + std::to_string(index++) + ']', false);
      }
      for (Node& variable : container.ItemsAt({"env"})) {
        const std::string& name = variable["name"].Value();
        if (Node* const value = variable.Find({"value"}))
          replace(*value, "the variable " + Quoted(name),
                  name == "HOST" || name.ends_with("_HOST"));
      }
    }
  }
  const bool replaced = !places.empty();
  bool remains = false;
  job.ForEachScalar([&](const Node& scalar) {
    remains =
        remains || MentionsWord(scalar.text, host) || MentionsWord(scalar.text, kArgoHashLabel);
  });
  if (remains || (replaced && surroundings_.service.empty()))
    return Because("its Job finds the canary in a way that has no sure equivalent");
  if (!replaced) return {};

  const Object* const canary = inventory_.Find("", "Service", rollout_.ns, host);
  const Object* const kept = inventory_.Find("", "Service", rollout_.ns, surroundings_.service);
  if (canary != nullptr && kept != nullptr) {
    inventory_.Spend(canary->node.Weight() + kept->node.Weight(), rollout_);
    if (!std::ranges::includes(PortsOf(*kept), PortsOf(*canary)))
      return Because("its Job calls the Service " + Quoted(host) + ", which has other ports than " +
                     Quoted(kept->name));
  }
  for (const std::string& place : places) {
    release_.Note(run.analysis, "in the Job of " + Quoted(metric["name"].Text()) + ", the host " +
                                    Quoted(host) + " becomes $(CANARY_SERVICE) in " + place);
  }
  release_.RequireRoute();
  return {};
}

}  // namespace deployment_controller::convert

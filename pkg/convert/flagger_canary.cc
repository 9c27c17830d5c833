#include "convert/flagger_canary.h"

#include <algorithm>
#include <vector>

#include "apps/config_map.h"
#include "convert/field.h"
#include "convert/flagger_metrics.h"
#include "convert/flagger_network.h"
#include "convert/release.h"

namespace deployment_controller::convert {
namespace {

// Flagger's defaults.
constexpr std::chrono::seconds kUsualInterval(60);
constexpr std::chrono::seconds kShortestInterval(10);
constexpr int64_t kUsualIterations = 10;

// Where a person must stand in for a hook or a metric.
struct Gates {
  bool before_requests = false;
  bool at_each_step = false;
  bool throughout = false;
  bool before_promotion = false;
};

void ConvertHook(const Field& hook, Release& release, Gates& gates) {
  const Node& fields = hook.Take();
  const std::string type = fields["type"].Value().empty() ? "rollout" : fields["type"].Value();
  const std::string what = "the " + Quoted(type) + " webhook " + Quoted(fields["name"].Value());
  if (type == "event" || type == "post-rollout")
    return release.Note(
        hook, what + " is not carried over. It only reports, as the daemon's notifications can");
  release.NoteGate(hook, what, "the daemon calls no webhooks");
  if (type == "confirm-rollout" || type == "pre-rollout") {
    gates.before_requests = true;
  } else if (type == "confirm-traffic-increase") {
    gates.at_each_step = true;
  } else if (type == "confirm-promotion") {
    gates.before_promotion = true;
  } else {
    gates.throughout = true;
  }
}

// Flagger raises the weight until it has reached the maximum, so the last step may pass that.
std::vector<int64_t> WeightsOf(const Field& analysis) {
  std::vector<int64_t> weights;
  for (const Field& weight : analysis["stepWeights"].Items())
    weights.push_back(weight.Count().value_or(0));
  const int64_t given = analysis["maxWeight"].Count().value_or(0);
  const int64_t most = std::min<int64_t>(!weights.empty() ? weights.back()
                                         : given > 0      ? given
                                                          : 100,
                                         100);
  if (const int64_t step = analysis["stepWeight"].Count().value_or(0); step > 0) {
    weights.clear();
    for (int64_t reached = 0; reached < most; reached += step) weights.push_back(reached + step);
  }
  std::erase(weights, 0);
  return weights;
}

void ConvertTesters(const Field& match, Release& release) {
  const std::span<const Node> alternatives = match.Take().Items();
  if (alternatives.size() == 1 && alternatives[0].children.size() == 1) {
    const std::vector<Node>& headers = alternatives[0]["headers"].children;
    if (headers.size() == 1 && release.SetTesters(headers[0].key, headers[0]["exact"].Value()))
      return;
  }
  release.Note(match, match.path() +
                          " is not carried over: testers need a route of the Gateway API, and one "
                          "header with an exact value");
}

kube::Duration IntervalOf(const Field& analysis) {
  return std::max<kube::Duration>(analysis["interval"].Timespan().value_or(kUsualInterval),
                                  kShortestInterval);
}

void AddSteps(const FlaggerCanary& canary, const Field& analysis, Gates gates, Release& release) {
  const kube::Duration interval = IntervalOf(analysis);
  int64_t iterations = analysis["iterations"].Count().value_or(0);
  if (iterations == 0 && canary.provider == "kubernetes") iterations = kUsualIterations;
  const std::vector<int64_t> weights = WeightsOf(analysis);

  if (gates.before_requests) release.Gate(kPreview);
  if (iterations > 0) {
    if (analysis["match"]) ConvertTesters(analysis["match"], release);
    release.Hold(kPreview,
                 interval * std::min<int64_t>(iterations, rollout::kLongestHold / interval));
    if (release.has_checks())
      release.Note(analysis,
                   "the iterations end in a manual gate, because a preview passes its checks "
                   "without any data");
    if (release.has_checks() || gates.throughout || gates.at_each_step || gates.before_promotion)
      release.Gate(kPreview);
    return release.Hold(ShareOf(100), interval);
  }
  if (weights.empty()) {
    release.NoteGate(analysis, analysis.path(), "it has neither weights nor iterations");
    return release.Gate(kOnePod);
  }
  if (gates.at_each_step) release.Gate(kPreview);
  const size_t first_weighted = release.step_count();
  for (const int64_t weight : weights) {
    release.Hold(ShareOf(weight), interval);
    if (gates.at_each_step) release.Gate(ShareOf(weight));
  }
  if (gates.before_promotion) release.Gate(ShareOf(weights.back()));
  if (gates.throughout) release.GuardFrom(first_weighted);
}

// Flagger still asks for approval before it starts, and still reports.
void ConvertSkippedAnalysis(const Field& analysis, Release& release) {
  Gates gates;
  for (const Field& hook : analysis["webhooks"].Items()) {
    const std::string& type = hook["type"].Text();
    if (type == "confirm-rollout" || type == "event" || type == "post-rollout")
      ConvertHook(hook, release, gates);
  }
  if (analysis["alerts"])
    release.Note(analysis["alerts"], analysis["alerts"].path() + " is not carried over");
  analysis.Take();
  if (gates.before_requests) release.Gate(kPreview);
  release.Note(analysis, gates.before_requests
                             ? "Flagger runs no analysis for it, so the plan has only that gate"
                             : "Flagger runs no analysis for it, so the Deployment gets no plan. "
                               "With on-failure, it still goes back at its deadline");
}

void ConvertAnalysis(const FlaggerCanary& canary, Inventory& inventory, Release& release) {
  const Field analysis = canary.spec[canary.spec["analysis"] ? "analysis" : "canaryAnalysis"];
  analysis.AllowOnly({"interval", "iterations", "mirror", "mirrorWeight", "maxWeight", "stepWeight",
                      "stepWeights", "stepWeightPromotion", "threshold", "primaryReadyThreshold",
                      "canaryReadyThreshold", "alerts", "metrics", "webhooks", "match",
                      "sessionAffinity"});
  if (canary.spec["skipAnalysis"].Flag().value_or(false) || !analysis)
    return ConvertSkippedAnalysis(analysis, release);
  const kube::Duration time_to_fail =
      IntervalOf(analysis) * std::clamp<int64_t>(analysis["threshold"].Count().value_or(1), 1, 100);
  Gates gates;
  for (const Field& metric : analysis["metrics"].Items()) {
    const kube::Result<void> converted =
        ConvertFlaggerMetric(canary, metric, time_to_fail, inventory, release);
    if (converted) continue;
    release.NoteGate(metric, "the metric " + Quoted(metric.Take()["name"].Value()),
                     converted.error().message);
    gates.throughout = true;
  }
  for (const Field& hook : analysis["webhooks"].Items()) ConvertHook(hook, release, gates);
  AddSteps(canary, analysis, gates, release);
}

// Between releases, Flagger keeps the target at 0 replicas, and has paused its ScaledObject.
void WakeTarget(const FlaggerCanary& canary, Object& target, Inventory& inventory) {
  const Node& autoscaler = canary.spec["autoscalerRef"].Take();
  if (Object* const scaled =
          inventory.Find("keda.sh", "ScaledObject", canary.object.ns, autoscaler["name"].Value()))
    scaled->node.Ensure({"metadata"})
        .EraseWithin("annotations", "autoscaling.keda.sh/paused-replicas");
  if (!autoscaler["primaryScalerQueries"].IsNull() ||
      !autoscaler["primaryScalerReplicas"].IsNull()) {
    inventory.Note(canary.object, autoscaler.line,
                   "the primary's settings under spec.autoscalerRef are not carried over. Put them "
                   "into the autoscaler, which now scales all pods");
  }
  Node& spec = target.node.Ensure({"spec"});
  if (spec["replicas"].Value() != "0") return;
  const Object* const primary =
      inventory.Find("apps", "Deployment", target.ns, target.name + "-primary");
  if (primary != nullptr && !primary->node["spec"]["replicas"].IsNull()) {
    spec.Set("replicas", primary->node["spec"]["replicas"]);
  } else {
    spec.Erase("replicas");
    inventory.Note(target, "replicas: 0 is left out. Give it the size of Flagger's primary");
  }
}

void NoteConfiguration(const FlaggerCanary& canary, Object& target, Inventory& inventory) {
  bool has_configuration = false;
  const auto look = [&](const auto& self, const Node& node) -> void {
    has_configuration =
        has_configuration || node.key.starts_with("configMap") || node.key.starts_with("secret");
    for (const Node& child : node.children) self(self, child);
  };
  look(look, target.node["spec"]["template"]["spec"]);
  if (!has_configuration) return;
  inventory.Note(canary.object,
                 "Flagger also releases the edits of ConfigMaps and Secrets. For ConfigMaps, set " +
                     std::string(apps::kConfigSetting) +
                     ": all after the move. An edit of a Secret starts no release");
}

}  // namespace

void ConvertCanary(Object& object, Inventory& inventory, CheckCatalog& catalog,
                   Neighbours& neighbours) {
  const Field spec = Field::SpecOf(object);
  const Field reference = spec["targetRef"];
  if (const std::string& kind = reference["kind"].Text(); !kind.empty() && kind != "Deployment")
    return inventory.Note(object, "it stays as it is, since its target is a " + Quoted(kind) +
                                      ", and only a Deployment can have a plan");
  spec.AllowOnly({"provider", "metricsServer", "targetRef", "autoscalerRef", "ingressRef",
                  "routeRef", "upstreamRef", "service", "analysis", "canaryAnalysis",
                  "progressDeadlineSeconds", "skipAnalysis", "revertOnDeletion", "suspend"});
  reference.Ignore({"apiVersion"});
  Object& target = TakeDeployment(reference["name"], object, inventory);
  const Field service_name = spec["service"]["name"];
  FlaggerCanary canary{.object = object,
                       .spec = spec,
                       .provider = spec["provider"].Text(),
                       .target = target.name,
                       .service = service_name.Text().empty() ? target.name : service_name.Text()};
  canary.version_names = {canary.target,
                          canary.service,
                          object.name,
                          canary.target + "-primary",
                          canary.service + "-primary",
                          canary.service + "-canary"};
  const Node selector = SelectorOf(target);
  for (const Node& label : selector.children) {
    canary.version_names.push_back(label.Value());
    canary.version_names.push_back(label.Value() + "-primary");
    neighbours.RetirePrimaryLabel(label.key, label.Value());
  }

  Release release(object, inventory, catalog);
  ConvertFlaggerNetwork(canary, target, inventory, release);
  ConvertAnalysis(canary, inventory, release);
  WakeTarget(canary, target, inventory);
  if (const Field deadline = spec["progressDeadlineSeconds"])
    target.node.Ensure({"spec"}).Set("progressDeadlineSeconds", deadline.TakeNumber());
  release.WriteTo(target.node);
  release.RestoreAtDeadline(target.node);
  NoteConfiguration(canary, target, inventory);
  spec.Ignore({"revertOnDeletion"});
  NoteUnread(spec, object, inventory);

  neighbours.Retire(object, canary.service + "-primary", canary.service, true);
  neighbours.Retire(object, canary.service + "-canary", canary.service, false);
  object.printed = false;
}

}  // namespace deployment_controller::convert

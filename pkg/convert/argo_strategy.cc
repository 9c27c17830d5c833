#include "convert/argo_strategy.h"

#include <algorithm>
#include <optional>

#include "convert/argo_analysis.h"

namespace deployment_controller::convert {
namespace {

using Span = ArgoAnalyses::Span;

// Argo keeps the old pods for this long after a switch, unless the Rollout says otherwise.
constexpr std::chrono::seconds kScaleDownDelay(30);

void RefuseUnknownFields(const Field& strategy) {
  // A Rollout that was once a Deployment may still have the last two.
  strategy.AllowOnly({"canary", "blueGreen", "type", "rollingUpdate"});
  strategy["canary"].AllowOnly(
      {"canaryService", "stableService", "steps", "trafficRouting", "maxUnavailable", "maxSurge",
       "analysis", "antiAffinity", "canaryMetadata", "stableMetadata", "scaleDownDelaySeconds",
       "scaleDownDelayRevisionLimit", "abortScaleDownDelaySeconds", "dynamicStableScale",
       "pingPong", "minPodsPerReplicaSet", "replicaProgressThreshold"});
  strategy["blueGreen"].AllowOnly(
      {"activeService", "previewService", "previewReplicaCount", "autoPromotionEnabled",
       "autoPromotionSeconds", "maxUnavailable", "scaleDownDelaySeconds",
       "scaleDownDelayRevisionLimit", "prePromotionAnalysis", "postPromotionAnalysis",
       "antiAffinity", "previewMetadata", "activeMetadata", "abortScaleDownDelaySeconds"});
}

ArgoAnalyses::Surroundings SurroundingsOf(const Field& strategy, const char* service,
                                          const char* canary_service) {
  ArgoAnalyses::Surroundings around{strategy[service].Text(), strategy[canary_service].Text()};
  around.version_names = {around.service, around.canary_service};
  return around;
}

// The pods no longer get the labels that Argo gave them for their role.
void AddRoleLabels(const Object& rollout, Inventory& inventory, std::vector<std::string>& names) {
  for (const Node& strategy : rollout.node["spec"]["strategy"].children) {
    for (const char* key :
         {"canaryMetadata", "stableMetadata", "previewMetadata", "activeMetadata"}) {
      for (const Node& label : strategy[key]["labels"].children) {
        names.push_back(label.Value());
        inventory.Note(rollout, label.line,
                       "its pods lose the label " + Quoted(label.key) + " of " + key +
                           ". Before the move, take it out of every selector, such as a Service's");
      }
    }
  }
}

// Ping-pong Services and Istio's subsets each lead to one version too.
void AddRoutedNames(const Node& canary, std::vector<std::string>& names) {
  for (const char* key : {"pingService", "pongService"})
    names.push_back(canary["pingPong"][key].Value());
  for (const char* key : {"canarySubsetName", "stableSubsetName"})
    names.push_back(canary["trafficRouting"]["istio"]["destinationRule"][key].Value());
  for (const char* key : {"canaryVirtualNodeRef", "stableVirtualNodeRef"})
    names.push_back(canary["trafficRouting"]["appMesh"]["virtualNodeGroup"][key]["name"].Value());
}

// A Service may have relied on Argo's hash alone, and would select nothing without it.
void GiveSelector(const Object& rollout, const std::string& name, const Node& deployment_spec,
                  Inventory& inventory) {
  Object* const service = inventory.Find("", "Service", rollout.ns, name);
  if (service == nullptr || !service->node["spec"]["selector"].children.empty()) return;
  service->node.Ensure({"spec"}).Set("selector", deployment_spec["selector"]["matchLabels"]);
  inventory.Note(*service,
                 "it gets the Deployment's selector, having none but Argo's hash. In the cluster, "
                 "add those labels before you take the hash out");
}

void AddAnalysis(const Replacement& replacement, const Field& analysis, const StepSize& size,
                 Release& release) {
  replacement.AddSteps(size, release);
  if (size.unit != StepSize::Unit::kPreview || replacement.watch == kube::Duration::zero()) return;
  release.Note(
      analysis,
      analysis.path() +
          " also gets a manual gate, because a preview passes its checks without any data");
  release.Gate(size);
}

void ConvertBlueGreen(const Field& blue_green, ArgoAnalyses& analyses, Release& release) {
  blue_green["activeService"].RequiredText();
  release.Hold(kPreview, {});
  if (const Field before = blue_green["prePromotionAnalysis"])
    AddAnalysis(analyses.Convert(before, Span::kStep, true), before, kPreview, release);
  const std::optional<kube::Duration> wait = blue_green["autoPromotionSeconds"].Timespan();
  if (!blue_green["autoPromotionEnabled"].Flag().value_or(true)) {
    release.Gate(kPreview);
  } else if (wait) {
    release.Hold(kPreview, *wait);
  }
  if (const Field after = blue_green["postPromotionAnalysis"])
    AddAnalysis(analyses.Convert(after, Span::kStep, true), after, ShareOf(100), release);
  release.Hold(ShareOf(100),
               blue_green["scaleDownDelaySeconds"].Timespan().value_or(kScaleDownDelay));
}

void ConvertGatewayRoutes(const Object& rollout, const Field& plugin, const Outputs& outputs) {
  const std::string& ns = plugin["namespace"].Text();
  if (!ns.empty() && !rollout.ns.empty() && ns != rollout.ns) {
    plugin.Take();
    outputs.release.Note(plugin,
                         "its routes are not carried over, since they are in another namespace");
    return;
  }
  const auto add = [&](rollout::RouteKind kind, const Field& name) {
    const char* const object_kind = KindOf(kind);
    outputs.release.AddGatewayRoute(kind, name.RequiredText());
    if (outputs.inventory.Find(kGatewayGroup, object_kind, rollout.ns, name.Text()) != nullptr)
      return;
    outputs.release.Note(name, std::string("the ") + object_kind + ' ' + Quoted(name.Text()) +
                                   " is not in the input. Take the canary's backend out of it, and "
                                   "keep it in the Deployment's namespace");
  };
  for (const auto& [kind, key] : {std::pair(rollout::RouteKind::kHttp, "httpRoute"),
                                  std::pair(rollout::RouteKind::kGrpc, "grpcRoute")}) {
    if (plugin[key]) add(kind, plugin[key]);
    for (const Field& route : plugin[std::string(key) + 's'].Items()) {
      add(kind, route["name"]);
      route.Ignore({"useHeaderRoutes"});
    }
  }
  if (!ns.empty() && rollout.ns.empty() && outputs.release.has_gateway())
    outputs.release.Note(plugin,
                         "the Deployment must be in the namespace of its routes, " + Quoted(ns));
}

// Follows a canary's steps. Argo keeps a weight until the next one is set, so each later step is a
// hold at that size.
class StepWalk {
 public:
  StepWalk(const Field& canary, ArgoAnalyses& analyses, Release& release)
      : canary_(canary), analyses_(analyses), release_(release), steps_(canary["steps"].Items()) {
    can_preview_ = canary["trafficRouting"] && canary["stableService"];
    total_weight_ =
        std::max<int64_t>(canary["trafficRouting"]["maxTrafficWeight"].Count().value_or(100), 1);
    has_several_sizes_ = std::ranges::count_if(steps_, [](const Field& step) {
                           return static_cast<bool>(step["setWeight"]);
                         }) > 1;
  }

  void Run() {
    const Field background = canary_["analysis"];
    const auto starting_step = static_cast<size_t>(background["startingStep"].Count().value_or(0));
    size_t first_watched = 0;
    for (size_t index = 0; index < steps_.size(); ++index) {
      Convert(steps_[index], index + 1 == steps_.size());
      if (index <= starting_step) first_watched = std::max<size_t>(release_.step_count(), 1) - 1;
    }
    if (!background) return;
    const Replacement replacement =
        analyses_.Convert(background, Span::kBackground, first_watched > 0 && has_several_sizes_);
    if (starting_step > 0 && replacement.watch > kube::Duration::zero())
      release_.Note(background, background["startingStep"].path() +
                                    " is not carried over, since a check judges every step");
    // Checks are measured only at a step, and need one with requests.
    if (!serves_users_) replacement.AddSteps(kOnePod, release_);
    if (replacement.needs_gate) release_.GuardFrom(first_watched);
  }

 private:
  // The size at which `step` holds.
  StepSize Size(const Field& step) {
    if (weight_ > 0) return ShareOf(weight_, total_weight_);
    if (can_preview_) return kPreview;
    release_.Note(step, step.path() +
                            " comes before any weight, but every step has a canary pod. It now "
                            "holds with one pod, which gets requests");
    return kOnePod;
  }

  void Convert(const Field& step, bool is_last) {
    if (const std::optional<int64_t> weight = step["setWeight"].Count()) {
      if (*weight > total_weight_) step["setWeight"].Refuse("is more than the whole");
      weight_ = *weight;
      if (weight_ > 0 && !(is_last && weight_ == total_weight_)) {
        release_.Hold(Size(step), {});
        serves_users_ = true;
      }
    }
    // Whoever leaves `pause:` without a value wants a gate too.
    if (const Field pause = step["pause"]; pause.IsWritten()) {
      const std::optional<kube::Duration> time = pause["duration"].Timespan();
      if (time) {
        release_.Hold(Size(step), *time);
      } else {
        release_.Pause(Size(step));
      }
    }
    if (const Field analysis = step["analysis"])
      AddAnalysis(analyses_.Convert(analysis, Span::kStep, has_several_sizes_), analysis,
                  Size(step), release_);
    if (const Field header = step["setHeaderRoute"]) ConvertHeaderRoute(header);

    // These two give no verdict. Any other kind of step might.
    for (const char* key : {"setCanaryScale", "setMirrorRoute"}) {
      if (step[key].Take().IsNull()) continue;
      release_.Note(step, step[key].path() +
                              " is not carried over. A canary gets the pods that its share of the "
                              "requests needs, and no mirrored requests");
    }
    for (const Field& unread : step.UnreadMembers()) {
      unread.Take();
      release_.NoteGate(unread, unread.path(), "it has no equivalent");
      release_.Gate(Size(step));
    }
  }

  void ConvertHeaderRoute(const Field& header) {
    const std::span<const Node> matches = header.Take()["match"].Items();
    if (matches.empty()) {
      release_.Note(
          header,
          header.path() +
              " is not carried over: a header for testers works until the last step is passed");
    } else if (matches.size() > 1 ||
               !release_.SetTesters(matches[0]["headerName"].Value(),
                                    matches[0]["headerValue"]["exact"].Value())) {
      release_.Note(header, header.path() +
                                " is not carried over: testers need a route of the Gateway API, "
                                "and one header with an exact value");
    }
  }

  const Field& canary_;
  ArgoAnalyses& analyses_;
  Release& release_;
  std::vector<Field> steps_;
  int64_t total_weight_ = 0;
  bool has_several_sizes_ = false;
  bool can_preview_ = false;
  int64_t weight_ = 0;
  bool serves_users_ = false;  // Some step has a weight.
};

}  // namespace

void ConvertStrategy(Object& rollout, const Field& strategy, Node& deployment_spec,
                     const Outputs& outputs) {
  RefuseUnknownFields(strategy);
  const Field canary = strategy["canary"];
  const Field blue_green = strategy["blueGreen"];
  if (canary && blue_green) strategy.Refuse("has both canary and blueGreen");
  ArgoAnalyses::Surroundings around =
      blue_green ? SurroundingsOf(blue_green, "activeService", "previewService")
                 : SurroundingsOf(canary, "stableService", "canaryService");
  AddRoleLabels(rollout, outputs.inventory, around.version_names);
  AddRoutedNames(rollout.node["spec"]["strategy"]["canary"], around.version_names);
  outputs.release.SetService(around.service);
  if (!around.service.empty()) {
    GiveSelector(rollout, around.service, deployment_spec, outputs.inventory);
    outputs.neighbours.Retire(rollout, around.canary_service, around.service, false);
  } else if (!around.canary_service.empty()) {
    outputs.release.Note(
        canary, "the Service " + Quoted(around.canary_service) + " will lead to both versions");
  }
  ArgoAnalyses analyses(rollout, outputs.inventory, outputs.release, around);

  const auto set_limit = [&](const char* key, const Node& value) {
    if (!value.IsNull()) deployment_spec.Ensure({"strategy", "rollingUpdate"}).Set(key, value);
  };
  if (blue_green) {
    set_limit("maxSurge", Node::Text("100%"));
    set_limit("maxUnavailable", blue_green["maxUnavailable"]
                                    ? blue_green["maxUnavailable"].TakeNumber()
                                    : Node::Plain("0"));
    return ConvertBlueGreen(blue_green, analyses, outputs.release);
  }
  for (const char* key : {"maxSurge", "maxUnavailable"}) set_limit(key, canary[key].TakeNumber());
  const Field routing = canary["trafficRouting"];
  routing.Ignore({"managedRoutes"});
  if (const Field plugin = routing["plugins"]["argoproj-labs/gatewayAPI"])
    ConvertGatewayRoutes(rollout, plugin, outputs);
  if ((routing || !around.service.empty()) && !outputs.release.has_gateway()) {
    outputs.release.Note(canary,
                         "no route of the Gateway API is named, so a step's share now counts pods, "
                         "and the stable Service leads to the canary's pods too");
  }
  StepWalk(canary, analyses, outputs.release).Run();
}

}  // namespace deployment_controller::convert

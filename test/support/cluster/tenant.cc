#include "test/support/cluster/tenant.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "test/support/cluster/eventually.h"

namespace kube::test {
namespace {

Json ContainersWith(const std::string& image) {
  return Json::array({{{"name", "main"}, {"image", image}}});
}

bool IsObserved(const Json& deployment) {
  return !deployment.is_null() &&
         At(deployment, "/status/observedGeneration") == At(deployment, "/metadata/generation");
}

}  // namespace

Json Manifest(const std::string& name, int64_t replicas, const std::string& image,
              std::string_view extra) {
  Json manifest;
  manifest["metadata"]["name"] = name;
  Json& spec = manifest["spec"];
  spec["replicas"] = replicas;
  spec["selector"]["matchLabels"]["app"] = name;
  spec["template"]["metadata"]["labels"]["app"] = name;
  spec["template"]["spec"] = {{"containers", ContainersWith(image)},
                              {"terminationGracePeriodSeconds", 1}};
  manifest.merge_patch(Json::parse(extra));
  return manifest;
}

std::string ImageOf(const Json& object) {
  return TextAt(object, "/spec/template/spec/containers/0/image") +
         TextAt(object, "/spec/containers/0/image");
}

bool IsLive(const Json& pod) {
  const std::string phase = TextAt(pod, "/status/phase");
  return phase != "Succeeded" && phase != "Failed";
}

const Json& ConditionOf(const Json& object, std::string_view type) {
  static const Json kNone;
  for (const Json& condition : At(object, "/status/conditions")) {
    if (TextAt(condition, "/type") == type) return condition;
  }
  return kNone;
}

bool IsComplete(const Json& deployment) {
  const auto is_full = [&](const char* count) {
    return NumberAt(deployment, count) == NumberAt(deployment, "/spec/replicas");
  };
  return IsObserved(deployment) && is_full("/status/replicas") &&
         is_full("/status/updatedReplicas") && is_full("/status/availableReplicas");
}

Sizes SizesOf(const std::vector<Json>& replica_sets) {
  Sizes sizes;
  for (const Json& replica_set : replica_sets) {
    const int64_t size = NumberAt(replica_set, "/spec/replicas");
    if (size > 0) sizes[ImageOf(replica_set)] += size;
  }
  return sizes;
}

Tenant::Tenant(const ControlPlane& plane, std::string ns) : plane_(plane), ns_(std::move(ns)) {
  plane_.CreateNamespace(ns_);
}

void Tenant::Create(const std::string& name, int64_t replicas, const std::string& image,
                    std::string_view extra) const {
  plane_.api().Create({kDeployments, ns_}, Manifest(name, replicas, image, extra));
}

void Tenant::Edit(const std::string& name, std::string_view merge_patch) const {
  plane_.api().MergePatch({kDeployments, ns_, name}, Json::parse(merge_patch));
}

void Tenant::SetImage(const std::string& name, const std::string& image,
                      std::string_view extra) const {
  Json patch = Json::parse(extra);
  patch["spec"]["template"]["spec"]["containers"] = ContainersWith(image);
  Edit(name, patch.dump());
}

void Tenant::Scale(const std::string& name, int64_t replicas) const {
  Edit(name, Json({{"spec", {{"replicas", replicas}}}}).dump());
}

void Tenant::Clear() const {
  for (const api::Resource& resource : {kDeployments, kReplicaSets, kPods}) {
    for (const Json& object : plane_.api().List({resource, ns_})) {
      plane_.api().Delete({resource, ns_, TextAt(object, "/metadata/name")},
                          {.grace_period_seconds = 0});
    }
  }
}

std::string Tenant::Kubectl(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), "--namespace=" + ns_);
  return OutputOf(plane_.Kubectl(arguments));
}

Json Tenant::Deployment(const std::string& name) const {
  return plane_.api().Get({kDeployments, ns_, name});
}

std::vector<Json> Tenant::ReplicaSets(const std::string& name) const {
  return plane_.api().List({kReplicaSets, ns_}, "app=" + name);
}

std::vector<Json> Tenant::Pods(const std::string& name) const {
  return plane_.api().List({kPods, ns_}, "app=" + name);
}

Sizes Tenant::ActiveSizes(const std::string& name) const { return SizesOf(ReplicaSets(name)); }

std::string Tenant::Reason(const std::string& name, std::string_view condition_type) const {
  return TextAt(ConditionOf(Deployment(name), condition_type), "/reason");
}

std::vector<std::string> Tenant::Events(const std::string& name,
                                        std::string_view containing) const {
  std::vector<std::string> found;
  for (const Json& event : plane_.api().List({kEvents, ns_})) {
    const std::string line = TextAt(event, "/reason") + ": " + TextAt(event, "/message");
    if (TextAt(event, "/involvedObject/kind") == "Deployment" &&
        TextAt(event, "/involvedObject/name") == name &&
        line.find(containing) != std::string::npos) {
      found.insert(found.end(), std::max<int64_t>(NumberAt(event, "/count"), 1), line);
    }
  }
  return found;
}

void Tenant::AwaitObserved(const std::string& name) const {
  AwaitState(name, "get its generation observed", [&] { return IsObserved(Deployment(name)); });
}

void Tenant::AwaitComplete(const std::string& name) const {
  AwaitState(name, "complete", [&] { return IsComplete(Deployment(name)); });
}

void Tenant::AwaitSizes(const std::string& name, const Sizes& sizes) const {
  AwaitState(name, "reach " + Json(sizes).dump(), [&] { return ActiveSizes(name) == sizes; });
}

void Tenant::AwaitEvent(const std::string& name, const std::string& containing) const {
  AwaitState(name, "get an Event with " + containing,
             [&] { return !Events(name, containing).empty(); });
}

std::string Tenant::AwaitReason(const std::string& name, std::string_view condition_type,
                                const std::string& reason) const {
  Json condition;
  AwaitState(name, "show the reason \"" + reason + "\"", [&] {
    condition = ConditionOf(Deployment(name), condition_type);
    return TextAt(condition, "/reason") == reason;
  });
  return TextAt(condition, "/message");
}

void Tenant::AwaitState(const std::string& name, const std::string& what,
                        const std::function<bool()>& reached) const {
  if (Eventually(reached)) return;
  const Json state = {{"sizes", ActiveSizes(name)},
                      {"status", At(Deployment(name), "/status")},
                      {"events", Events(name, "")}};
  throw std::runtime_error(ns_ + "/" + name + " did not " + what + ": " + state.dump(1));
}

}  // namespace kube::test

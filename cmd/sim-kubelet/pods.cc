#include "cmd/sim-kubelet/pods.h"

#include <glog/logging.h>

#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "cmd/sim-kubelet/lifecycle/pod.h"
#include "cmd/sim-kubelet/lifecycle/requests.h"
#include "kube/runtime/builder.h"
#include "kube/runtime/object.h"
#include "kube/util/error_handlers.h"

namespace deployment_controller::sim {
namespace {

constexpr int kWorkers = 4;

constexpr kube::api::Resource kPods{.version = "v1", .plural = "pods", .kind = "Pod"};
using Pod = kube::runtime::Object<kPods>;

// The Event's name follows from the pod and the Warning, so a repeat creates nothing.
kube::Result<void> Warn(const kube::client::Client& client, const Pod& pod,
                        const lifecycle::Warning& warning) {
  constexpr kube::api::Resource kEvents{.version = "v1", .plural = "events", .kind = "Event"};
  const size_t hash = std::hash<std::string>()(warning.field_path + warning.reason);
  const std::string now =
      kube::api::FormatTimestamp(kube::api::ToTimestamp(kube::SystemClock().Wall()));
  const nlohmann::json event = {
      {"metadata", {{"name", pod.id.uid.ToString() + '.' + std::to_string(hash)}}},
      {"involvedObject",
       {{"apiVersion", "v1"},
        {"kind", "Pod"},
        {"namespace", pod.id.ns},
        {"name", pod.id.name},
        {"uid", pod.id.uid.ToString()},
        {"fieldPath", warning.field_path}}},
      {"type", "Warning"},
      {"reason", warning.reason},
      {"message", warning.message},
      {"source", {{"component", "kubelet"}}},
      {"count", 1},
      {"firstTimestamp", now},
      {"lastTimestamp", now}};
  const auto created = client.Create({.resource = kEvents, .ns = pod.id.ns}, event.dump());
  if (created || created.error().code == kube::ErrorCode::kAlreadyExists) return {};
  return created.error();
}

kube::Result<void> Apply(const kube::client::Client& client, const Pod& pod,
                         const lifecycle::Step& step) {
  for (const lifecycle::Warning& warning : step.warnings) {
    if (const auto sent = Warn(client, pod, warning); !sent) kube::HandleError(sent.error());
  }
  kube::client::Target target{.resource = Pod::kResource, .ns = pod.id.ns, .name = pod.id.name};
  if (!step.status_patch.empty()) {
    VLOG(2) << pod.id.Key() << ": " << step.status_patch;
    // With the resourceVersion, the apiserver refuses the patch if our copy of the pod was stale.
    nlohmann::json patch = nlohmann::json::parse(step.status_patch);
    patch["metadata"]["resourceVersion"] = pod.id.version.text();
    target.subresource = "status";
    const auto patched =
        client.Patch(target, kube::client::PatchType::kStrategicMerge, patch.dump());
    return patched ? kube::Result<void>() : patched.error();
  }
  if (!step.remove) return {};
  return client.Delete(target, {.preconditions = {.uid = pod.id.uid}, .grace_period_seconds = 0});
}

// A node may not list ConfigMaps, but only get those that its pods name. This gets each at most
// once.
class ConfigMapsOfPod {
 public:
  ConfigMapsOfPod(const kube::client::Client& client, const Pod& pod)
      : client_(client), ns_(pod.id.ns) {}

  nlohmann::json Read(const std::string& name) {
    const auto [entry, is_new] = read_.try_emplace(name);
    if (!is_new) return entry->second;
    const auto text = client_.Get({.resource = kConfigMaps, .ns = ns_, .name = name});
    if (text) {
      entry->second = nlohmann::json::parse(*text, nullptr, /*allow_exceptions=*/false);
    } else if (text.error().code != kube::ErrorCode::kNotFound) {
      outcome_ = text.error().Wrap("get ConfigMap " + name);
    }
    return entry->second;
  }

  // After an error, a null from Read() does not mean that the ConfigMap is missing.
  const kube::Result<void>& outcome() const { return outcome_; }

 private:
  static constexpr kube::api::Resource kConfigMaps{
      .version = "v1", .plural = "configmaps", .kind = "ConfigMap"};

  const kube::client::Client& client_;
  const std::string ns_;
  std::map<std::string, nlohmann::json> read_;
  kube::Result<void> outcome_;
};

kube::runtime::Outcome Sync(const kube::client::Client& client, const Pod& pod) {
  const kube::WallTime now = kube::SystemClock().Wall();
  ConfigMapsOfPod config_maps(client, pod);
  const auto read = [&](const std::string& name) { return config_maps.Read(name); };
  const lifecycle::Step step = lifecycle::NextStep(pod.json, read, kube::api::ToTimestamp(now));
  if (!config_maps.outcome()) return config_maps.outcome();
  const kube::Result<void> applied = Apply(client, pod, step);
  if (!applied && applied.error().code != kube::ErrorCode::kNotFound) return applied;
  return step.next ? kube::runtime::RunAgainAfter(*step.next - now) : kube::runtime::Done();
}

}  // namespace

void AddPodController(kube::runtime::Manager& manager) {
  const auto sync = [&manager](const Pod& pod) { return Sync(manager.client(), pod); };
  kube::runtime::For<Pod>(manager, {.controller = {.workers = kWorkers}})
      .Reconcile(sync)
      .WhileDeleting(sync);
}

kube::metrics::Endpoints EndpointsOfPods(kube::runtime::Manager& manager) {
  const auto metrics = [lister = manager.Cached<Pod>()] {
    const auto pods = lister.List();
    std::vector<const nlohmann::json*> objects;
    objects.reserve(pods.size());
    for (const auto& pod : pods) objects.push_back(&pod->json);
    return lifecycle::RequestMetrics(objects, kube::SystemClock().Wall());
  };
  const auto healthy = [] { return kube::Result<void>(); };
  return {.metrics = metrics, .healthz = healthy, .readyz = healthy};
}

}  // namespace deployment_controller::sim

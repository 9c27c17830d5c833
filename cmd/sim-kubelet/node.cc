#include "cmd/sim-kubelet/node.h"

#include <chrono>
#include <nlohmann/json.hpp>

#include "kube/api/timestamp.h"
#include "kube/util/error_handlers.h"
#include "kube/util/wait.h"

namespace deployment_controller::sim {
namespace {

constexpr kube::api::Resource kNodes{.version = "v1", .plural = "nodes", .kind = "Node"};

// The control plane marks a Node as unreachable after 50 s without a heartbeat.
constexpr std::chrono::seconds kHeartbeatPeriod(10);

nlohmann::json NodeStatus(kube::api::Timestamp ready_since, kube::api::Timestamp now) {
  // The capacity is huge, so that a pod is unschedulable only if it asks for too much on purpose.
  const nlohmann::json capacity = {{"cpu", "1000"}, {"memory", "4Ti"}, {"pods", "10000"}};
  const nlohmann::json ready = {{"type", "Ready"},
                                {"status", "True"},
                                {"reason", "KubeletReady"},
                                {"lastHeartbeatTime", kube::api::FormatTimestamp(now)},
                                {"lastTransitionTime", kube::api::FormatTimestamp(ready_since)}};
  return {{"capacity", capacity},
          {"allocatable", capacity},
          {"nodeInfo", {{"kubeletVersion", "simulated"}}},
          {"conditions", nlohmann::json::array({ready})}};
}

kube::Result<std::string> Report(const kube::client::Client& client, const std::string& name,
                                 const nlohmann::json& status, const std::stop_token& stop) {
  nlohmann::json node = {{"status", status}};
  kube::Result<std::string> patched =
      client.Patch({.resource = kNodes, .name = name, .subresource = "status"},
                   kube::client::PatchType::kStrategicMerge, node.dump(), {.stop = stop});
  if (patched || patched.error().code != kube::ErrorCode::kNotFound) return patched;

  node["apiVersion"] = kNodes.version;
  node["kind"] = kNodes.kind;
  node["metadata"] = {
      {"name", name},
      {"labels", {{"kubernetes.io/hostname", name}, {"kubernetes.io/os", "linux"}}}};
  return client.Create({.resource = kNodes}, node.dump(), {.stop = stop});
}

}  // namespace

void KeepNodeReady(const kube::client::Client& client, const std::string& name,
                   const std::stop_token& stop) {
  const kube::api::Timestamp since = kube::api::ToTimestamp(kube::SystemClock().Wall());
  const auto beat = [&] {
    const nlohmann::json status =
        NodeStatus(since, kube::api::ToTimestamp(kube::SystemClock().Wall()));
    const kube::Result<std::string> reported = Report(client, name, status, stop);
    if (!reported) kube::HandleError(reported.error());
  };
  kube::wait::Until(beat, kHeartbeatPeriod, stop);
}

}  // namespace deployment_controller::sim

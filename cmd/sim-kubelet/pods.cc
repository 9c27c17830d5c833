#include "cmd/sim-kubelet/pods.h"

#include <glog/logging.h>

#include <nlohmann/json.hpp>
#include <thread>
#include <vector>

#include "cmd/sim-kubelet/lifecycle/pod.h"
#include "kube/cache/shared_informer_factory.h"
#include "kube/util/error_handlers.h"
#include "kube/workqueue/work_queue.h"

namespace kube::sim {
namespace {

constexpr int kWorkers = 4;

struct Pod {
  static constexpr api::Resource kResource{.version = "v1", .plural = "pods", .kind = "Pod"};

  static Result<Pod> Decode(std::string_view bytes) {
    try {
      nlohmann::json object = nlohmann::json::parse(bytes);
      nlohmann::json& metadata = object.at("metadata");
      metadata.erase("managedFields");
      const auto text = [&](const char* key) { return metadata.at(key).get<std::string>(); };
      return Pod{.id = {.ns = text("namespace"),
                        .name = text("name"),
                        .uid = api::Uid(text("uid")),
                        .version = api::ResourceVersion(text("resourceVersion"))},
                 .object = std::move(object)};
    } catch (const nlohmann::json::exception& error) {
      return Error{.code = ErrorCode::kMalformed, .message = error.what()}.Wrap("decode a Pod");
    }
  }

  api::Identity id;
  nlohmann::json object;
};

Result<void> Apply(const client::Client& client, const Pod& pod, const lifecycle::Step& step) {
  client::Target target{.resource = Pod::kResource, .ns = pod.id.ns, .name = pod.id.name};
  if (!step.status_patch.empty()) {
    VLOG(2) << pod.id.Key() << ": " << step.status_patch;
    // The version keeps a step that was worked out from a stale view from being taken.
    nlohmann::json patch = nlohmann::json::parse(step.status_patch);
    patch["metadata"]["resourceVersion"] = pod.id.version.text();
    target.subresource = "status";
    const auto patched = client.Patch(target, client::PatchType::kStrategicMerge, patch.dump());
    return patched ? Result<void>() : patched.error();
  }
  if (!step.remove) return {};
  return client.Delete(target, {.preconditions = {.uid = pod.id.uid}, .grace_period_seconds = 0});
}

void Sync(const client::Client& client, const Pod& pod, workqueue::WorkQueue& queue) {
  const std::string key = pod.id.Key();
  const WallTime now = SystemClock().Wall();
  const lifecycle::Step step = lifecycle::NextStep(pod.object, api::ToTimestamp(now));
  if (step.next) queue.AddAfter(key, *step.next - now);

  const Result<void> applied = Apply(client, pod, step);
  // After a conflict or a deletion, the watch brings the news.
  if (applied || applied.error().code == ErrorCode::kConflict ||
      applied.error().code == ErrorCode::kNotFound) {
    queue.Forget(key);
    return;
  }
  HandleError(applied.error());
  queue.AddRateLimited(key);
}

}  // namespace

void RunPods(const client::Client& client, const std::string& node_name) {
  workqueue::WorkQueue queue;
  cache::SharedInformerFactory factory(client, {.field_selector = "spec.nodeName=" + node_name});
  factory.Informer<Pod>().AddEventHandler(
      {.on_add = [&](const Pod& pod) { queue.Add(pod.id.Key()); },
       .on_update = [&](const Pod&, const Pod& pod) { queue.Add(pod.id.Key()); },
       .on_delete = [&](const Pod& pod, bool) { queue.Forget(pod.id.Key()); }});
  factory.Start();

  const cache::Lister<Pod> pods = factory.Lister<Pod>();
  std::vector<std::jthread> workers(kWorkers);
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] {
      while (const auto key = queue.Get()) {
        if (const auto pod = pods.Get(*key)) Sync(client, *pod, queue);
        queue.Done(*key);
      }
    });
  }
}

}  // namespace kube::sim

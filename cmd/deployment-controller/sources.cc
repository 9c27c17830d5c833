#include "cmd/deployment-controller/sources.h"

#include <algorithm>

namespace deployment_controller {
namespace {

using kube::cache::InformerOptions;

// A rollout's next step waits for an event of a ReplicaSet, but seldom for one of a pod.
// Deployments are never batched, since their events are what users wait for.
constexpr std::chrono::milliseconds kReplicaSetBatchInterval(100);
constexpr std::chrono::milliseconds kPodBatchInterval(200);

// For the busy resources, where waking a handler's thread would cost more than the handler. Only
// rare events, such as a relist, make these handlers visit many Deployments. A Namespace's handler
// does that each time, so it keeps its thread.
InformerOptions WithInlineHandlers(InformerOptions scope) {
  scope.inline_handlers = true;
  return scope;
}

InformerOptions Batched(InformerOptions scope, kube::Duration interval) {
  scope.batch_interval = interval;
  return scope;
}

// The period lies between `shortest` and twice that, so that several daemons do not resync
// together.
InformerOptions Resyncing(InformerOptions scope, kube::Duration shortest) {
  const kube::Duration spread = std::min(shortest, kube::Duration::max() - shortest);
  scope.resync_period = shortest;
  if (spread.count() > 0)
    scope.resync_period += kube::SystemClock().Wall().time_since_epoch() % spread;
  return scope;
}

// The pods may come from the apiserver's own cache, because a pass lists them again before it makes
// a write that depends on them.
InformerOptions Stale(InformerOptions scope) {
  scope.allow_stale = true;
  return scope;
}

// For objects that belong to no namespace. An empty name stands for all of them.
InformerOptions OptionalByName(InformerOptions scope, std::string_view name) {
  scope.ns.clear();
  if (!name.empty()) scope.field_selector = "metadata.name=" + std::string(name);
  scope.optional = true;
  return scope;
}

}  // namespace

Sources::Sources(kube::cache::SharedInformerFactory& factory, const cli::Options& options)
    : factory_(factory),
      deployments_(factory_.Informer<apps::Deployment>(
          Resyncing(WithInlineHandlers(factory_.defaults()), options.min_resync_period))),
      replica_sets_(factory_.Informer<apps::ReplicaSet>(
          Batched(WithInlineHandlers(factory_.defaults()), kReplicaSetBatchInterval))),
      pods_(factory_.Informer<apps::Pod>(
          Batched(Stale(WithInlineHandlers(factory_.defaults())), kPodBatchInterval))),
      namespaces_(
          factory_.Informer<apps::Namespace>(OptionalByName(factory_.defaults(), options.ns))) {
  if (options.mode != Mode::kCoexist) return;
  const InformerOptions scope = OptionalByName(factory_.defaults(), apps::kFenceName);
  auto& policies = factory_.Informer<apps::FencePolicy>(scope);
  auto& bindings = factory_.Informer<apps::FenceBinding>(scope);
  fence_.emplace(controller::Fence::Informers{namespaces_, policies, bindings},
                 kube::SystemClock());
}

void Sources::RelistUnlessListedSince(kube::SteadyTime since) {
  deployments_.RequestRelist(since);
  replica_sets_.RequestRelist(since);
}

std::vector<kube::metrics::Sample> Sources::Sizes() const {
  std::vector<kube::metrics::Sample> sizes;
  for (const kube::cache::InformerStatus& each : factory_.Status()) {
    sizes.push_back({{{"resource", each.resource}}, static_cast<double>(each.size)});
  }
  return sizes;
}

}  // namespace deployment_controller

#include "snapshot/surveyed_config.h"

#include <algorithm>
#include "apps/field_manager.h"
#include "kube/api/object_names.h"
#include "rollout/config/rolled_out.h"
#include "rollout/config/sources.h"
#include "rollout/identity/ownership.h"
#include "rollout/records/annotations.h"
#include "rollout/records/canary_condition.h"
#include "rollout/records/conditions.h"
#include "rollout/revisions/completion.h"
#include "snapshot/list_objects.h"

namespace deployment_controller::snapshot {
namespace {

// The built-in controller rolls the template out as it is written, whatever the annotations say.
// After a hand-back or an uninstall, only its latest revision shows that, by naming no copy.
bool DaemonRollsOut(const rollout::Snapshot& snapshot) {
  const apps::Deployment& deployment = *snapshot.deployment;
  const std::string_view mark = deployment.annotations.Get(rollout::kObservedConfig);
  const bool was_ours =
      deployment.observed_by.empty() || deployment.observed_by == apps::kFieldManager;
  const apps::ReplicaSet* latest = rollout::LatestOf(rollout::ClaimedIn(snapshot));
  if (mark == rollout::kAwaitedConfig || latest == nullptr || !latest->copies.empty() ||
      rollout::CreateIsRefused(deployment))
    return was_ours || !mark.empty();
  return was_ours && (!rollout::IsObserved(deployment) || rollout::StoredCanaryState(deployment));
}

rollout::ConfigSources ReadConfigMaps(const kube::client::Client& client,
                                      const std::stop_token& stop,
                                      const rollout::Snapshot& snapshot) {
  bool failed = false;
  std::map<std::string, std::map<std::string, std::string>> values;
  const auto find = [&](const std::string& name) -> std::shared_ptr<const apps::ConfigMap> {
    if (failed || !kube::api::IsDnsSubdomain(name)) return nullptr;
    auto found = GetObject<apps::StoredConfigMap>(
        client, {apps::ConfigMap::kResource, snapshot.deployment->id.ns, name}, {.stop = stop});
    failed = !found && found.error().code != kube::ErrorCode::kNotFound;
    if (!found) return nullptr;
    values[name] = found->DigestsByKey();
    return std::make_shared<const apps::ConfigMap>(std::move(found->object));
  };
  // At 0 replicas, stable is idle too.
  rollout::ConfigSources sources =
      rollout::CollectConfigMaps(snapshot, find, /*idle_too=*/snapshot.deployment->replicas == 0);
  if (failed) return {.blindness = {.is_unknown = true}};
  sources.values = std::move(values);
  return sources;
}

}  // namespace

void AddRolledOutTemplate(const kube::client::Client& client, const std::stop_token& stop,
                          bool reads, rollout::Snapshot& snapshot) {
  if (!DaemonRollsOut(snapshot)) return;
  snapshot.config.applied = snapshot.deployment;
  if (!rollout::ConcernsConfigMaps(snapshot)) return;
  snapshot.config.sources = reads ? ReadConfigMaps(client, stop, snapshot)
                                  : rollout::ConfigSources{.blindness = {.is_unknown = true}};
  rollout::RollOutConfig(snapshot, std::nullopt);
}

}  // namespace deployment_controller::snapshot

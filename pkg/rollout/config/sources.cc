#include "rollout/config/sources.h"

#include <algorithm>
#include "apps/copy_name.h"
#include "rollout/identity/ownership.h"
#include "rollout/records/annotations.h"
#include "rollout/records/config_setting.h"
#include "rollout/records/policy.h"

namespace deployment_controller::rollout {
namespace {

bool HasCopyOf(const apps::ReplicaSet& replica_set, const std::string& original) {
  return std::ranges::any_of(replica_set.copies,
                             [stem = apps::StemOf(original)](const std::string& copy) {
                               return apps::StemOf(copy) == stem;
                             });
}

}  // namespace

std::set<std::string> VersionedConfigMaps(const Snapshot& snapshot) {
  const apps::Deployment& applied = *snapshot.config.applied;
  if (applied.config_use.empty()) return {};
  const std::optional<Setting> setting = SettingOf(kConfig, applied, snapshot.ns.get());
  if (setting ? setting->IsNone() : snapshot.ns != nullptr) return {};

  // A Namespace that cannot be read may have the setting. The latest revision then shows what it
  // is.
  const apps::ReplicaSet* latest = setting ? nullptr : LatestOf(ClaimedIn(snapshot));
  const ConfigSetting asked =
      setting ? ConfigSetting::Parse(setting->value) : ConfigSetting{.all = true};
  std::set<std::string> versioned;
  for (apps::ConfigReference& each : applied.config_use.References()) {
    if (asked.Covers(each.name) &&
        (setting || (latest != nullptr && HasCopyOf(*latest, each.name))))
      versioned.insert(std::move(each.name));
  }
  return versioned;
}

bool ConcernsConfigMaps(const Snapshot& snapshot) {
  const apps::Deployment& applied = *snapshot.config.applied;
  return applied.annotations.Find(kObservedConfig) ||
         std::ranges::any_of(snapshot.replica_sets,
                             [](const auto& each) { return !each->copies.empty(); }) ||
         !VersionedConfigMaps(snapshot).empty() ||
         !apps::CopiesAmong(apps::NamesOf(applied.config_use.References())).empty();
}

ConfigSources CollectConfigMaps(const Snapshot& snapshot, const ConfigMapFinder& find,
                                bool idle_too) {
  const apps::Deployment& applied = *snapshot.config.applied;
  ConfigSources sources;
  const auto look_up = [&](const std::string& name) {
    const auto [entry, is_new] = sources.looked_up.emplace(name, nullptr);
    if (is_new) entry->second = find(name);
    return entry->second.get();
  };
  // A copy that is lost can be made again while its original has the same content.
  const auto look_up_with_originals = [&](const std::vector<std::string>& copies) {
    for (const std::string& copy : copies) {
      look_up(copy);
      look_up(apps::StemOf(copy));
    }
  };

  for (const std::string& name : VersionedConfigMaps(snapshot)) {
    const apps::ConfigMap* original = look_up(name);
    if (original != nullptr && !original->opted_out)
      look_up(apps::NameOfCopy(name, original->content, applied.id.name));
  }
  look_up_with_originals(apps::CopiesAmong(apps::NamesOf(applied.config_use.References())));
  const ReplicaSets claimed = ClaimedIn(snapshot);
  const apps::ReplicaSet* latest = LatestOf(claimed);
  for (const apps::ReplicaSet* each : claimed) {
    if (idle_too || each->size > 0 || each == latest) look_up_with_originals(each->copies);
  }
  return sources;
}

}  // namespace deployment_controller::rollout

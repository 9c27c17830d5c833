#include "explain/config_view.h"

#include <algorithm>
#include <map>
#include "apps/copy_name.h"
#include "rollout/identity/ownership.h"

namespace deployment_controller::explain {
namespace {

using ValueDigests = std::map<std::string, std::string>;

constexpr size_t kMostKeysInRow = 20;

// The version that the present template is to replace, or null.
const apps::ReplicaSet* VersionBefore(const rollout::Rollout& rollout) {
  if (rollout.canary.Applies() && rollout.canary.stable != nullptr) return rollout.canary.stable;
  return rollout::LatestOf(rollout.ActiveExcept(rollout.current));
}

// A copy that has not been made yet will have the values of the original with its content.
std::optional<ValueDigests> ValuesOf(const rollout::ConfigSources& sources,
                                     const std::string& copy) {
  const apps::CopyName parts = apps::CopyName::Parse(copy).value_or(apps::CopyName());
  if (parts.content == apps::CopyName::kAbsent) return ValueDigests();
  for (const auto& [name, found] : sources.looked_up) {
    if (found && found->content == parts.content && sources.values.contains(name))
      return sources.values.at(name);
  }
  return std::nullopt;
}

ConfigChange Compare(std::string name, const ValueDigests& before, const ValueDigests& after) {
  ConfigChange change{std::move(name)};
  for (const auto& [key, digest] : after) {
    const auto earlier = before.find(key);
    if (earlier == before.end()) {
      change.added.push_back(key);
    } else if (earlier->second != digest) {
      change.changed.push_back(key);
    }
  }
  for (const auto& [key, digest] : before) {
    if (!after.contains(key)) change.removed.push_back(key);
  }
  return change;
}

// Tools such as Kustomize end a ConfigMap's name with a dash and a hash of its content.
std::string WithoutLastWord(const std::string& copy) {
  const std::string stem = apps::StemOf(copy);
  return stem.substr(0, stem.rfind('-'));
}

// Takes the copy that `copy` replaces out of `earlier`. It returns an empty text if there is none.
std::string TakeCounterpart(const std::string& copy, std::vector<std::string>& earlier,
                            const auto& name_of) {
  const auto found = std::ranges::find(earlier, name_of(copy), name_of);
  if (found == earlier.end()) return "";
  std::string counterpart = std::move(*found);
  earlier.erase(found);
  return counterpart;
}

std::string KeyList(const char* verb, std::vector<std::string> keys) {
  if (keys.size() > kMostKeysInRow) {
    keys[kMostKeysInRow] = "and " + std::to_string(keys.size() - kMostKeysInRow) + " more";
    keys.resize(kMostKeysInRow + 1);
  }
  return verb + Join(keys, ", ");
}

}  // namespace

std::vector<ConfigChange> ConfigChangesOf(const rollout::Rollout& rollout) {
  const rollout::Config& config = rollout.snapshot.config;
  const apps::ReplicaSet* before = VersionBefore(rollout);
  // A version without copies reads the originals, so its content is not known.
  if (before == nullptr || before->copies.empty()) return {};

  std::vector<std::string> earlier = before->copies;
  std::map<std::string, std::string> counterparts;
  for (const std::string& copy : config.copies)
    counterparts[copy] =
        TakeCounterpart(copy, earlier, [](const std::string& each) { return apps::StemOf(each); });

  std::vector<ConfigChange> changes;
  for (auto& [copy, counterpart] : counterparts) {
    if (counterpart.empty()) counterpart = TakeCounterpart(copy, earlier, WithoutLastWord);
    const std::optional<ValueDigests> then =
        counterpart.empty() ? ValueDigests() : ValuesOf(config.sources, counterpart);
    const std::optional<ValueDigests> now = ValuesOf(config.sources, copy);
    if (!then || !now || *then == *now) continue;
    changes.push_back(Compare(apps::StemOf(copy), *then, *now));
    if (!then->empty()) changes.back().earlier_copy = counterpart;
  }
  return changes;
}

std::vector<Row> ConfigRows(const std::vector<ConfigChange>& changes) {
  std::vector<Row> rows;
  for (const ConfigChange& each : changes) {
    std::vector<std::string> parts;
    if (!each.changed.empty()) parts.push_back(KeyList("changes ", each.changed));
    if (!each.added.empty()) parts.push_back(KeyList("adds ", each.added));
    if (!each.removed.empty()) parts.push_back(KeyList("removes ", each.removed));
    rows.push_back({rows.empty() ? "Config" : "", each.config_map + ": " + Join(parts, "; ")});
  }
  return rows;
}

}  // namespace deployment_controller::explain

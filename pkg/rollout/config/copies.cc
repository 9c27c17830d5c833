#include "rollout/config/copies.h"

#include <algorithm>
#include <map>
#include "apps/copy_name.h"

namespace deployment_controller::rollout {
namespace {

using Owners = std::vector<apps::CopyOwner>;

apps::CopyOwner AsOwner(const apps::Deployment& deployment) {
  return {apps::Deployment::kResource.kind, deployment.id.name, deployment.id.uid};
}

bool IsOwnedBy(const apps::ConfigMap& copy, const kube::api::Uid& owner) {
  return std::ranges::count(copy.deployments, owner) +
             std::ranges::count(copy.other_owners, apps::OwnerMark(owner)) >
         0;
}

// One copy, and the ConfigMap that it can be made from.
struct CopyState {
  CopyState(const ConfigSources& sources, const std::string& name) {
    const apps::CopyName parts = apps::CopyName::Parse(name).value_or(apps::CopyName());
    const std::optional<const apps::ConfigMap*> found = sources.Find(name);
    if (!found || parts.content == apps::CopyName::kAbsent) return;
    stored = *found;
    is_lost = stored == nullptr || stored->content != parts.content;
    if (!is_lost) return;
    for (const auto& [other, config_map] : sources.looked_up) {
      if (config_map && config_map->content == parts.content && apps::StemOf(other) == parts.stem)
        original = other;
    }
  }

  const apps::ConfigMap* stored = nullptr;
  bool is_lost = false;  // It does not exist, or somebody has replaced it with other content.
  std::string original;  // Set if it is lost, and can be made again.
};

// The next write toward a copy that has the right content, and is owned by `owners`.
std::optional<Step> NextForCopy(const Rollout& rollout, const std::string& name, Owners owners,
                                bool keeps_deployment) {
  const CopyState copy(rollout.snapshot.config.sources, name);
  if (!copy.original.empty() && !owners.empty()) {
    if (copy.stored != nullptr)
      return Step{DeleteCopy{name}, "it does not have its revision's content"};
    return Step{CopyConfigMap{name, copy.original, std::move(owners)},
                "a revision keeps its own content"};
  }
  if (copy.stored == nullptr) return std::nullopt;

  const bool drops_deployment =
      !keeps_deployment && IsOwnedBy(*copy.stored, rollout.deployment.id.uid);
  // The garbage collector leaves an object that has no owner at all.
  if (drops_deployment && owners.empty() && copy.stored->deployments.size() == 1 &&
      copy.stored->other_owners.empty())
    return Step{DeleteCopy{name}, "no ReplicaSet names it"};
  std::erase_if(owners,
                [&](const apps::CopyOwner& each) { return IsOwnedBy(*copy.stored, each.uid); });
  if (owners.empty() && !drops_deployment) return std::nullopt;
  return Step{OwnCopy{name, std::move(owners), drops_deployment},
              "it must last as long as something names it"};
}

}  // namespace

Steps PrepareCopies(const Rollout& rollout) {
  Steps steps;
  for (const std::string& name : rollout.snapshot.config.copies) {
    if (auto step =
            NextForCopy(rollout, name, {AsOwner(rollout.deployment)}, /*keeps_deployment=*/true))
      steps.push_back(*std::move(step));
  }
  return steps;
}

Steps KeepCopies(const Rollout& rollout) {
  const Config& config = rollout.snapshot.config;
  if (config.sources.looked_up.empty()) return {};
  std::map<std::string, Owners> wanted;
  for (const std::string& name : config.sources.owned) wanted[name];
  const std::vector<std::string> in_spec =
      apps::CopiesAmong(apps::NamesOf(config.applied->config_use.References()));
  for (const std::string& name : in_spec) wanted[name].push_back(AsOwner(rollout.deployment));
  for (const apps::ReplicaSet* each : rollout.all) {
    if (each->deleting) continue;
    for (const std::string& name : each->copies)
      wanted[name].push_back({apps::ReplicaSet::kResource.kind, each->id.name, each->id.uid});
  }

  Steps steps;
  for (auto& [name, owners] : wanted) {
    const bool keeps_deployment =
        std::ranges::binary_search(in_spec, name) ||
        (rollout.current == nullptr && std::ranges::binary_search(config.copies, name));
    if (auto step = NextForCopy(rollout, name, std::move(owners), keeps_deployment))
      steps.push_back(*std::move(step));
  }
  return steps;
}

bool MayBeLastOwner(const Rollout& rollout, const apps::ReplicaSet& replica_set) {
  const Config& config = rollout.snapshot.config;
  return std::ranges::any_of(replica_set.copies, [&](const std::string& name) {
    const std::optional<const apps::ConfigMap*> copy = config.sources.Find(name);
    const auto may_lose_it = [&](const std::vector<std::string>& named,
                                 const kube::api::Uid& owner) {
      return std::ranges::binary_search(named, name) &&
             (!copy || (*copy != nullptr && !IsOwnedBy(**copy, owner)));
    };
    return may_lose_it(apps::CopiesAmong(apps::NamesOf(rollout.deployment.config_use.References())),
                       rollout.deployment.id.uid) ||
           std::ranges::any_of(rollout.Except(&replica_set), [&](const auto* other) {
             return may_lose_it(other->copies, other->id.uid);
           });
  });
}

std::vector<std::string> LostCopies(const Rollout& rollout) {
  std::vector<std::string> lost;
  for (const apps::ReplicaSet* each : rollout.all) {
    if (each->size == 0 || each->deleting) continue;
    for (const std::string& name : each->copies) {
      const CopyState copy(rollout.snapshot.config.sources, name);
      if (copy.is_lost && copy.original.empty()) lost.push_back(name);
    }
  }
  return apps::CopiesAmong(std::move(lost));
}

}  // namespace deployment_controller::rollout

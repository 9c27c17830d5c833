#include "snapshot/groups.h"

#include "rollout/records/policy.h"

namespace deployment_controller::snapshot {
namespace {

// The larger a group, the longer the messages of its members wait, so that they change together.
constexpr std::chrono::milliseconds kRenamingDelayPerMember(100);

}  // namespace

Groups::Wakes Groups::Refresh(const apps::Deployment& changed) {
  const kube::MutexLock lock(mutex_);
  if (group_of_.empty() && !changed.annotations.Find(rollout::kGroup)) return {};
  const std::string& ns = changed.id.ns;
  const std::string key = changed.id.Key();
  const kube::cache::Ptr<apps::Deployment> deployment = caches_.deployments.Get(key);
  const std::string group = deployment ? rollout::GroupOf(*deployment) : "";

  Wakes wakes;
  if (const auto before = group_of_.find(key);
      before != group_of_.end() && before->second != group) {
    Put(ns, before->second, changed.id.name, std::nullopt, wakes);
    group_of_.erase(before);
  }
  if (group.empty()) return wakes;
  group_of_[key] = group;
  Put(ns, group, changed.id.name, rollout::MemberOf(caches_.SnapshotWithoutPods(deployment), group),
      wakes);
  return wakes;
}

rollout::GroupView Groups::ViewFor(const apps::Deployment& deployment) {
  const std::string name = rollout::GroupOf(deployment);
  if (name.empty()) return {};
  const kube::MutexLock lock(mutex_);
  const auto found = groups_.find(deployment.id.ns + '/' + name);
  if (found == groups_.end()) return {.name = name};
  Group& group = found->second;
  if (const rollout::Member* own = group.barrier.Find(deployment.id.name);
      own != nullptr && own->IsReady())
    group.informed.insert(deployment.id.name);
  return group.barrier.ViewFor(deployment.id.name);
}

void Groups::Put(const std::string& ns, const std::string& group, const std::string& name,
                 const std::optional<rollout::Member>& member, Wakes& wakes) {
  const auto entry = groups_.try_emplace(ns + '/' + group, Group{rollout::Barrier(group)}).first;
  auto& [barrier, informed] = entry->second;
  const rollout::Barrier::Effect effect = barrier.Put(name, member);
  for (const std::string& each : effect.must_act) wakes.at_once.push_back(ns + '/' + each);
  if (effect.changes_names) {
    for (const std::string& each : std::exchange(informed, {}))
      wakes.later.push_back(ns + '/' + each);
    wakes.delay = barrier.size() * kRenamingDelayPerMember;
  }
  if (barrier.size() == 0) groups_.erase(entry);
}

}  // namespace deployment_controller::snapshot

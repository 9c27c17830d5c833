#include "controller/pass/config_maps.h"

#include <algorithm>
#include "apps/copy_name.h"
#include "rollout/config/rolled_out.h"
#include "rollout/config/sources.h"

namespace deployment_controller::controller {
namespace {

// No event tells that a list is overdue, or that a failing watch works again.
constexpr std::chrono::seconds kLookAgainWhileBlind(10);
// After a restore of etcd, the cache might never come to the version of a reply.
constexpr std::chrono::seconds kLongestUseOfReply(30);

void ShowReply(const CopyReply& reply, rollout::Snapshot& snapshot) {
  rollout::ConfigSources& sources = snapshot.config.sources;
  const apps::ConfigMap& copy = *reply.copy;
  sources.looked_up[copy.id.name] = reply.is_deleted ? nullptr : reply.copy;
  std::erase(sources.owned, copy.id.name);
  if (!reply.is_deleted && std::ranges::count(copy.deployments, snapshot.deployment->id.uid) > 0)
    sources.owned.push_back(copy.id.name);
}

void KeepReply(Pass& pass, apps::ConfigMap copy, bool is_deleted = false) {
  std::vector<CopyReply>& replies = pass.memory.copy_replies;
  std::erase_if(replies, [&](const CopyReply& each) { return each.copy->id.name == copy.id.name; });
  replies.push_back(
      {std::make_shared<const apps::ConfigMap>(std::move(copy)), is_deleted, pass.clock.Steady()});
  ShowReply(replies.back(), pass.snapshot);
}

bool CacheHas(const CopyReply& reply, const rollout::ConfigSources& sources) {
  if (!reply.is_deleted) return sources.position >= reply.copy->id.version;
  const apps::ConfigMap* cached = sources.Find(reply.copy->id.name).value_or(nullptr);
  return sources.position >= reply.copy->id.version &&
         (cached == nullptr || cached->id.uid != reply.copy->id.uid);
}

void LookUpConfigMaps(Pass& pass) {
  rollout::Snapshot& snapshot = pass.snapshot;
  rollout::ConfigSources& sources = snapshot.config.sources;
  const bool reads = rollout::ConcernsConfigMaps(snapshot);
  if (std::exchange(pass.memory.reads_config_maps, reads) && !reads)
    pass.config_maps->Forget(snapshot.deployment->id.Key());
  sources = reads ? pass.config_maps->LookUp(snapshot) : rollout::ConfigSources();
  if (sources.blindness)
    pass.report.WakeAfter(kLookAgainWhileBlind, kube::workqueue::Lane::kBackground);

  std::vector<CopyReply>& replies = pass.memory.copy_replies;
  std::erase_if(replies, [&](const CopyReply& each) {
    return sources.looked_up.empty() || CacheHas(each, sources) ||
           pass.clock.Steady() - each.at > kLongestUseOfReply;
  });
  replies.shrink_to_fit();
  for (const CopyReply& each : replies) ShowReply(each, snapshot);
}

const apps::ConfigMap& CopyIn(const Pass& pass, const std::string& name) {
  return *pass.snapshot.config.sources.looked_up.at(name);
}

}  // namespace

void AdoptDeployment(Pass& pass, std::shared_ptr<const apps::Deployment> stored) {
  rollout::Snapshot& snapshot = pass.snapshot;
  snapshot.deployment = std::move(stored);
  if (pass.config_maps == nullptr || !pass.write_policy.RunsRollouts()) return;
  const std::shared_ptr<const apps::Deployment> before =
      std::exchange(snapshot.config.applied, snapshot.deployment);
  if (!before || before->generation != snapshot.deployment->generation) LookUpConfigMaps(pass);
  RollOutAgain(pass);
}

void RollOutAgain(Pass& pass) {
  const kube::SteadyTime now = pass.clock.Steady();
  rollout::RollOutConfig(pass.snapshot, now);
  if (const std::optional<kube::SteadyTime>& end = pass.snapshot.config.settles_at)
    pass.report.WakeAfter(*end - now, kube::workqueue::Lane::kUrgent);
}

kube::Result<void> WriteCopy(Pass& pass, const rollout::CopyConfigMap& write) {
  const std::string& ns = pass.snapshot.deployment->id.ns;
  const std::string_view content =
      apps::CopyName::Parse(write.name).value_or(apps::CopyName()).content;
  const kube::Result<apps::StoredConfigMap> original = pass.config_maps->Get(ns, write.original);
  if (!original) return NotFoundAsConflict(original.error());
  if (original->object.content != content)
    return kube::Error{kube::ErrorCode::kConflict, "it has changed"};

  kube::Result<apps::ConfigMap> copy = pass.config_maps->Copy(*original, write.name, write.owners);
  if (!copy && copy.error().code == kube::ErrorCode::kAlreadyExists) {
    kube::Result<apps::StoredConfigMap> existing = pass.config_maps->Get(ns, write.name);
    if (!existing) return NotFoundAsConflict(existing.error());
    KeepReply(pass, std::move(existing->object));
    return {};
  }
  if (!copy) return copy.error();
  const bool is_faithful = copy->content == content;
  KeepReply(pass, *std::move(copy));
  if (!is_faithful) return kube::Error{kube::ErrorCode::kInvalid, "admission changes its data"};
  return {};
}

kube::Result<void> WriteCopy(Pass& pass, const rollout::OwnCopy& write) {
  kube::Result<apps::ConfigMap> copy = pass.config_maps->ChangeOwners(
      CopyIn(pass, write.name), write.new_owners,
      write.without_deployment ? pass.snapshot.deployment->id.uid : kube::api::Uid());
  if (!copy) return NotFoundAsConflict(copy.error());
  KeepReply(pass, *std::move(copy));
  return {};
}

kube::Result<void> WriteCopy(Pass& pass, const rollout::DeleteCopy& write) {
  const apps::ConfigMap& copy = CopyIn(pass, write.name);
  const kube::Result<void> deleted = pass.config_maps->Delete(copy);
  if (!deleted && deleted.error().code != kube::ErrorCode::kNotFound) return deleted.error();
  KeepReply(pass, copy, /*is_deleted=*/true);
  return {};
}

}  // namespace deployment_controller::controller

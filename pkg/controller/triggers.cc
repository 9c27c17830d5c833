#include "controller/triggers.h"

#include "controller/lanes.h"
#include "rollout/records/annotations.h"
#include "rollout/records/canary_command.h"
#include "rollout/records/policy.h"
#include "rollout/status/canary_status.h"

namespace deployment_controller::controller {
namespace {

using kube::workqueue::Lane;

// Most pod events matter only to the diagnosis, which can wait for a burst of them to end, or
// for a pass that something else causes.
constexpr std::chrono::seconds kDiagnosisDelay(1);

// Takes the place of a Deployment's name in the key that stands for a namespace's new orphans.
constexpr const char* kOrphans = "(orphans)";

// A crash may abort a running plan. So may the end of a crash, if that pod was a stable one.
bool MayAbortPlan(const apps::Pod& pod, const apps::Deployment& owner) {
  if (!pod.trouble) return false;
  const bool loops =
      pod.trouble->loop != apps::Trouble::Loop::kNone || pod.trouble->exits.count > 1;
  // The status does not show a canary that a paused template has left. A first crash may already
  // change which version is stable beside it.
  const bool stands_still =
      owner.paused || owner.annotations.Get(rollout::kObservedConfig) == rollout::kAwaitedConfig;
  if (stands_still && owner.status.counts.updated < owner.status.counts.replicas) {
    return loops || pod.trouble->kind == apps::Trouble::Kind::kCrash;
  }
  if (!loops) return false;
  const std::optional<rollout::CanaryState> state = rollout::StoredCanaryState(owner);
  return state && *state != rollout::CanaryState::kAborted;
}

}  // namespace

Triggers::Triggers(const snapshot::Informers& informers, const snapshot::Caches& caches,
                   kube::workqueue::WorkQueue& queue, OtherController* other, Fence* fence,
                   const kube::Clock& clock)
    : caches_(caches), queue_(queue), other_(other), fence_(fence), groups_(caches) {
  using apps::Deployment;
  using apps::Pod;
  using apps::ReplicaSet;

  // A relist wakes every Deployment, since it may lift a write barrier without changing any object.
  informers.deployments.AddEventHandler({
      .on_add = [this](const Deployment& added) { DeploymentChanged(added); },
      .on_update =
          [this, &clock](const Deployment& before, const Deployment& after) {
            // When we start to yield, running passes lose their writes. Queue every Deployment, so
            // that each starts its timer for the takeover.
            if (started_ && other_ != nullptr && OnlyWeMayWrite(before) &&
                other_->Saw(before, after, clock.Steady())) {
              WakeAll();
            }
            DeploymentChanged(after);
          },
      .on_delete = [this](const Deployment& last, bool) { DeploymentDeleted(last); },
      .on_relist = [this] { WakeAll(); },
  });
  informers.replica_sets.AddEventHandler({
      // The end of the first list wakes every Deployment, so its orphans need not be matched here.
      .on_add =
          [this](const ReplicaSet& added) {
            if (replica_sets_listed_) ReplicaSetChanged(nullptr, &added);
          },
      .on_update = [this](const ReplicaSet& before,
                          const ReplicaSet& after) { ReplicaSetChanged(&before, &after); },
      .on_delete = [this](const ReplicaSet& last, bool) { ReplicaSetChanged(&last, nullptr); },
      .on_relist =
          [this] {
            replica_sets_listed_ = true;
            WakeAll();
          },
  });
  informers.namespaces.AddEventHandler({
      .on_add = [this](const apps::Namespace& added) { NamespaceChanged(added.id.name); },
      .on_update = [this](const apps::Namespace&,
                          const apps::Namespace& after) { NamespaceChanged(after.id.name); },
  });
  informers.pods.AddEventHandler({
      .on_add = [this](const Pod& added) { PodChanged(added, added.finished); },
      .on_update =
          [this](const Pod& before, const Pod& after) {
            if (before.owner != after.owner) PodChanged(before, /*ended=*/true);
            PodChanged(after, after.finished);
          },
      .on_delete = [this](const Pod& last, bool) { PodChanged(last, /*ended=*/true); },
      // A pass may wait for pods that it has listed, and that end before the cache ever has them.
      .on_relist = [this] { WakeAll(); },
  });
}

void Triggers::Start() {
  started_ = true;
  // Every group is whole before any of its members is queued.
  caches_.deployments.ForEach([this](const apps::Deployment& each) { groups_.Refresh(each); });
  WakeAll();
}

void Triggers::WakeAll() {
  if (!started_) return;
  caches_.deployments.ForEach([this](const apps::Deployment& each) { DeploymentChanged(each); });
}

void Triggers::FenceChanged() {
  for (const auto& ns : caches_.namespaces.List()) NamespaceChanged(ns->id.name);
}

bool Triggers::IsOurs(const std::string& ns) const {
  return fence_ == nullptr || fence_->SideOf(ns) == Side::kOurs;
}

bool Triggers::OnlyWeMayWrite(const apps::Deployment& deployment) const {
  const std::string& ns = deployment.id.ns;
  return IsOurs(ns) ||
         (apps::HasMark(deployment.annotations, deployment.id.uid) && fence_->GoesByMarksIn(ns));
}

void Triggers::NamespaceChanged(const std::string& ns) {
  if (!started_) return;
  // Outside the fence, the built-in controller is no rival.
  if (other_ != nullptr && !IsOurs(ns)) other_->Forget(ns);
  for (const auto& deployment : caches_.deployments.InNamespace(ns)) Wake(deployment);
}

void Triggers::Wake(const kube::cache::Ptr<apps::Deployment>& deployment) {
  if (deployment) DeploymentChanged(*deployment);
}

void Triggers::DeploymentDeleted(const apps::Deployment& deployment) {
  DeploymentChanged(deployment);
  const std::string& ns = deployment.id.ns;
  if (other_ == nullptr || !other_->ActiveIn(ns) || caches_.deployments.HasAnyIn(ns)) return;
  if (other_->Forget(ns)) WakeAll();
}

void Triggers::DeploymentChanged(const apps::Deployment& deployment) {
  if (!started_) return;
  RefreshGroup(deployment);
  queue_.Add(deployment.id.Key(), LaneOf(deployment));
}

void Triggers::RefreshGroup(const apps::Deployment& deployment) {
  const snapshot::Groups::Wakes wakes = groups_.Refresh(deployment);
  for (const std::string& key : wakes.at_once) queue_.Add(key, Lane::kCritical);
  for (const std::string& key : wakes.later) queue_.AddAfter(key, wakes.delay, Lane::kBackground);
}

rollout::GroupView Triggers::GroupOf(const apps::Deployment& deployment) {
  if (!deployment.annotations.Find(rollout::kGroup)) return {};
  RefreshGroup(deployment);
  return groups_.ViewFor(deployment);
}

void Triggers::ReplicaSetChanged(const apps::ReplicaSet* before, const apps::ReplicaSet* after) {
  if (!started_) return;
  const bool same_owner = before != nullptr && after != nullptr && before->owner == after->owner;
  if (before != nullptr && !same_owner && !before->owner.empty()) Wake(caches_.OwnerOf(*before));
  if (after == nullptr) return;

  if (!after->owner.empty()) {
    const kube::cache::Ptr<apps::Deployment> owner = caches_.OwnerOf(*after);
    Wake(owner);
    // Somebody is waiting for the answer, and gives up after ten seconds.
    if (owner && rollout::HasPendingCommand(*after)) queue_.Add(owner->id.Key(), Lane::kCritical);
  } else if (!after->deleting && !(same_owner && before->labels == after->labels)) {
    QueueOrphan(*after);
  }
}

void Triggers::QueueOrphan(const apps::ReplicaSet& orphan) {
  const std::string key = orphan.id.ns + '/' + kOrphans;
  {
    const kube::MutexLock lock(mutex_);
    new_orphans_[key].push_back(orphan.labels);
  }
  queue_.Add(key, Lane::kUrgent);
}

bool Triggers::StandsForOrphans(std::string_view key) {
  return kube::api::SplitKey(key).second == kOrphans;
}

void Triggers::WakeAdopters(const std::string& key) {
  kube::MutexLock lock(mutex_);
  const auto orphans = new_orphans_.extract(key);
  lock.unlock();
  if (!orphans) return;
  const std::string_view ns = kube::api::SplitKey(key).first;
  for (const auto& deployment : caches_.Selecting(ns, orphans.mapped())) Wake(deployment);
}

void Triggers::PodChanged(const apps::Pod& pod, bool ended) {
  if (!started_ || pod.owner.empty()) return;
  const kube::cache::Ptr<apps::Deployment> owner = caches_.OwnerOf(pod);
  if (!owner) return;
  if (MayAbortPlan(pod, *owner)) return queue_.Add(owner->id.Key(), Lane::kCritical);
  // A recovery must stop at once if the pods of its target turn out to fail.
  const bool may_stop_recovery = pod.trouble && LaneOf(*owner) == Lane::kCritical;
  const auto makes_room = [&] {
    const auto ns = caches_.namespaces.Get("", owner->id.ns);
    return rollout::WaitsForOldPods(*owner, rollout::PolicyOf(*owner, ns.get()));
  };
  if (may_stop_recovery || (ended && makes_room())) {
    Wake(owner);
  } else {
    queue_.AddWithin(owner->id.Key(), kDiagnosisDelay, Lane::kBackground);
  }
}

}  // namespace deployment_controller::controller

#include "rollout/identity/ownership.h"

#include <algorithm>
#include <tuple>

#include "rollout/records/annotations.h"

namespace deployment_controller::rollout {

ReplicaSets ClaimedIn(const Snapshot& snapshot) {
  const apps::Deployment& deployment = *snapshot.deployment;
  ReplicaSets claimed;
  for (const auto& each : snapshot.replica_sets) {
    if (each->owner == deployment.id.uid && deployment.selector.Matches(each->labels)) {
      claimed.push_back(each.get());
    }
  }
  std::sort(claimed.begin(), claimed.end(),
            [](const apps::ReplicaSet* a, const apps::ReplicaSet* b) {
              return std::tie(a->created, a->id.name) < std::tie(b->created, b->id.name);
            });
  return claimed;
}

const apps::ReplicaSet* LatestOf(const ReplicaSets& claimed) {
  const apps::ReplicaSet* latest = nullptr;
  for (const apps::ReplicaSet* each : claimed) {
    if (latest == nullptr || RevisionOf(*each) >= RevisionOf(*latest)) latest = each;
  }
  return latest;
}

Steps Claim(const Snapshot& snapshot) {
  const apps::Deployment& deployment = *snapshot.deployment;
  if (deployment.deleting) return {};

  Steps steps;
  for (const auto& each : snapshot.replica_sets) {
    const bool selected = deployment.selector.Matches(each->labels);
    if (each->owner == deployment.id.uid && !selected) {
      steps.push_back({Release{each->id.name}, "its labels no longer match the selector"});
    } else if (each->owner.empty() && selected && !each->deleting) {
      // If the Deployment has just been deleted, adopting the ReplicaSet would make the garbage
      // collector delete it too, with its pods.
      if (!snapshot.facts.deployment_is_live) {
        return {{ReadDeployment{}, "it must still exist to adopt a ReplicaSet"}};
      }
      // A pass that has had to read one ReplicaSet cannot trust its cache for the orphans. Two
      // stale ones would otherwise take turns to fail, with no delay between the passes.
      const std::set<std::string>& read = snapshot.facts.read_names;
      if (!read.empty() && !read.contains(each->id.name)) {
        return {{ReadReplicaSet{each->id.name}, "the cache may be out of date"}};
      }
      steps.push_back({Adopt{each->id.name}, "it has no owner, and the selector matches it"});
    }
  }
  return steps;
}

}  // namespace deployment_controller::rollout

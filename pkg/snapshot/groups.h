#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>
#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "rollout/group/barrier.h"
#include "snapshot/caches.h"

namespace deployment_controller::snapshot {

// The barrier of every group, kept in step with the caches, for the daemon and for the commands.
// `key` is a Deployment's "namespace/name".
//
// Thread-safe.
class Groups {
 public:
  // The keys of the other members that a change concerns.
  struct Wakes {
    std::vector<std::string> at_once;
    // These only have a message to bring up to date, which can wait for `delay`.
    std::vector<std::string> later;
    kube::Duration delay{};
  };

  // `caches` must outlive it.
  explicit Groups(const Caches& caches) : caches_(caches) {}

  // Call it after each change of a Deployment, its ReplicaSets or its Namespace, and after its
  // deletion. It reads their present state from the caches.
  Wakes Refresh(const apps::Deployment& changed);
  rollout::GroupView ViewFor(const apps::Deployment& deployment);

 private:
  struct Group {
    rollout::Barrier barrier;
    // The members that wait, and have been given a view since the last change.
    std::set<std::string> informed;
  };

  void Put(const std::string& ns, const std::string& group, const std::string& name,
           const std::optional<rollout::Member>& member, Wakes& wakes) KUBE_REQUIRES(mutex_);

  const Caches& caches_;
  kube::Mutex mutex_;
  std::map<std::string, Group> groups_ KUBE_GUARDED_BY(mutex_);          // By "namespace/group".
  std::map<std::string, std::string> group_of_ KUBE_GUARDED_BY(mutex_);  // By key.
};

}  // namespace deployment_controller::snapshot

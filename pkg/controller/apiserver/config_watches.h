#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>
#include "kube/cache/informer_options.h"
#include "kube/client/client.h"
#include "kube/util/mutex.h"
#include "rollout/model/snapshot.h"

namespace deployment_controller::controller {

// The cached side of a ConfigStore. It watches nothing until a Deployment asks. It then watches the
// daemon's whole scope or, if the role does not allow that, each namespace that has such a
// Deployment.
//
// Thread-safe.
class ConfigWatches {
 public:
  ConfigWatches(kube::client::Client client, kube::cache::InformerOptions scope);
  ~ConfigWatches();

  // ConfigStore describes these.
  void Start(std::function<void(const std::string& key)> wake) { wake_ = std::move(wake); }
  rollout::ConfigSources LookUp(const rollout::Snapshot& snapshot);
  void Forget(const std::string& key);

 private:
  class Watch;

  std::shared_ptr<Watch> WatchFor(const std::string& ns);
  void SetInterests(const std::string& key, std::vector<size_t> interests)
      KUBE_REQUIRES(users_mutex_);
  void WakeThoseWhoRead(const kube::api::Identity& config_map);
  // An empty `ns` stands for all namespaces.
  void WakeAllIn(const std::string& ns);

  const kube::client::Client client_;
  const kube::cache::InformerOptions scope_;
  std::function<void(const std::string&)> wake_;

  kube::Mutex users_mutex_;
  // For each Deployment, a hash of the key of each ConfigMap that it reads. `readers_` has the same
  // the other way round, and points to the keys of `users_`.
  std::map<std::string, std::vector<size_t>> users_ KUBE_GUARDED_BY(users_mutex_);
  std::set<std::pair<size_t, const std::string*>> readers_ KUBE_GUARDED_BY(users_mutex_);

  // To end a watch waits for its handlers, which take the other mutex.
  kube::Mutex watches_mutex_;
  std::shared_ptr<Watch> whole_ KUBE_GUARDED_BY(watches_mutex_);
  std::map<std::string, std::shared_ptr<Watch>> by_namespace_ KUBE_GUARDED_BY(watches_mutex_);
};

}  // namespace deployment_controller::controller

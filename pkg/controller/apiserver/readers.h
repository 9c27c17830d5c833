#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>
#include "kube/util/mutex.h"

namespace deployment_controller::controller {

// Which Deployment has read what from a cache, so that a change wakes only those that it concerns.
// A *topic* is a text within a namespace, such as an object's name.
//
// Thread-safe.
class Readers {
 public:
  void Start(std::function<void(const std::string& key)> wake) { wake_ = std::move(wake); }

  // From now on, WakeAllIn reaches the Deployment.
  void Add(const std::string& key);
  // Calls `read`, which returns the topics that it has read. A cache calls its handlers after it
  // has changed, so each change is either read there, or wakes the Deployment.
  void Read(const std::string& key, const std::function<std::vector<std::string>()>& read);
  // Returns whether it was the last reader in its namespace.
  bool Remove(const std::string& key);

  void Wake(const std::string& ns, const std::string& topic);
  // An empty `ns` stands for all namespaces.
  void WakeAllIn(const std::string& ns);

 private:
  void SetInterests(const std::string& key, std::vector<size_t> interests) KUBE_REQUIRES(mutex_);

  std::function<void(const std::string&)> wake_;
  kube::Mutex mutex_;
  // For each Deployment, a hash of each of its topics. `by_topic_` has the same the other way
  // round, and points to the keys of `by_key_`.
  std::map<std::string, std::vector<size_t>> by_key_ KUBE_GUARDED_BY(mutex_);
  std::set<std::pair<size_t, const std::string*>> by_topic_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace deployment_controller::controller

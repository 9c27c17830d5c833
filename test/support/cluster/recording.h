#pragma once

#include <thread>
#include <vector>

#include "kube/util/mutex.h"
#include "test/support/cluster/api.h"

namespace kube::test {

// Every state that a collection goes through from now on, so that a test can check a rule at each
// step and not only when it happens to look.
class Recording {
 public:
  Recording(const Api& api, client::Target collection);
  ~Recording();

  // The objects that existed at the start, and after each change up to now.
  std::vector<std::vector<Json>> States();

 private:
  void Follow(const std::stop_token& stop);
  void Apply(const Json& object, bool deleted) KUBE_REQUIRES(mutex_);

  const Api& api_;
  client::Target collection_;
  Mutex mutex_;
  std::vector<std::vector<Json>> states_ KUBE_GUARDED_BY(mutex_);
  api::ResourceVersion seen_ KUBE_GUARDED_BY(mutex_);
  std::jthread watcher_;
};

}  // namespace kube::test

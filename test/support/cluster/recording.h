#pragma once

#include <mutex>
#include <thread>
#include <vector>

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
  void Apply(const Json& object, bool deleted);

  const Api& api_;
  client::Target collection_;
  std::mutex mutex_;
  std::vector<std::vector<Json>> states_;  // Guarded by mutex_.
  api::ResourceVersion seen_;              // Guarded by mutex_.
  std::jthread watcher_;
};

}  // namespace kube::test

#pragma once

#include <atomic>
#include <stop_token>
#include <thread>

#include "kube/client/client.h"

namespace deployment_controller::commands {

// Watches one object, or all of a namespace, on a thread of its own, and says when it is worth
// reading again. The start and the end of a watch count as a change. So while the object cannot be
// watched, because the apiserver is away or the user lacks the right, the caller reads it every few
// seconds.
//
// Thread-safe.
class ChangeSignal {
 public:
  ChangeSignal(kube::client::Client client, kube::client::Target object);

  // Whether there has been a change since the last call.
  bool Take() { return changed_.exchange(false); }

 private:
  void Follow(const std::stop_token& stop);

  const kube::client::Client client_;
  const kube::client::Target object_;
  std::atomic<bool> changed_ = false;
  // This is the last member, so that the thread is joined before the others are destroyed.
  std::jthread thread_;
};

}  // namespace deployment_controller::commands

#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "cli/options.h"
#include "kube/client/client.h"
#include "kube/leaderelection/leader_elector.h"
#include "kube/metrics/registry.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "kube/util/result.h"

namespace deployment_controller {

// This process's one term as the leader. Without a Lease it leads from the start.
//
// Holds and CheckReady may be called from any thread, the rest from one.
class Leadership {
 public:
  explicit Leadership(const std::stop_token& shutdown);

  kube::Result<void> UseLease(const kube::client::Client& client,
                              const cli::LeaderElectionOptions& options,
                              kube::metrics::Registry& registry);
  void Compete();

  // When it was elected. Empty if the term ends, or the time is up, first.
  std::optional<kube::SteadyTime> AwaitElection(
      std::optional<kube::Duration> at_most = std::nullopt);

  bool Holds() const { return !elector_ || elector_->IsLeader(); }
  kube::Result<void> CheckReady() const {
    return elector_ ? elector_->CheckReady() : kube::Result<void>();
  }

  // Fires at shutdown, or when the Lease is lost.
  std::stop_token term() const { return term_.get_token(); }
  void AwaitEnd();

  // Releases the Lease, so all work must have stopped. Fails if it had been lost.
  kube::Result<void> Resign();

 private:
  std::stop_source term_;
  std::stop_callback<std::function<void()>> on_shutdown_;

  kube::Mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<kube::SteadyTime> elected_ KUBE_GUARDED_BY(mutex_);
  kube::Result<void> ending_ KUBE_GUARDED_BY(mutex_);

  std::unique_ptr<kube::leaderelection::LeaderElector> elector_;  // Last: its thread uses the rest.
};

}  // namespace deployment_controller

#include "cmd/deployment-controller/leadership.h"

#include <glog/logging.h>

#include "kube/metrics/leader_metrics.h"
#include "kube/util/text.h"

namespace deployment_controller {

Leadership::Leadership(const std::stop_token& shutdown)
    : on_shutdown_(shutdown, [this] { term_.request_stop(); }) {}

kube::Result<void> Leadership::UseLease(const kube::client::Client& client,
                                        const cli::LeaderElectionOptions& options,
                                        kube::metrics::Registry& registry) {
  const kube::metrics::Gauge leading = kube::metrics::AddLeaderStatus(registry, options.name);
  const std::string lease = "the Lease " + kube::Printable(options.ns + '/' + options.name);
  kube::leaderelection::Callbacks callbacks;
  callbacks.on_started_leading = [this, leading, lease] {
    LOG(INFO) << "Leading: acquired " << lease;
    leading.Set(1);
    const kube::MutexLock lock(mutex_);
    elected_ = kube::SystemClock().Steady();
    changed_.notify_all();
  };
  callbacks.on_stopped_leading = [this, leading, lease](const kube::Error& why) {
    leading.Set(0);
    if (why.code != kube::ErrorCode::kCancelled) {
      const kube::MutexLock lock(mutex_);
      ending_ = why.Wrap("lost " + lease);
    }
    term_.request_stop();
  };
  callbacks.on_new_leader = [lease](const std::string& identity) {
    LOG(INFO) << "Standing by: " << kube::Printable(identity) << " holds " << lease;
  };

  auto elector =
      kube::leaderelection::LeaderElector::Create(client,
                                                  {.ns = options.ns,
                                                   .name = options.name,
                                                   .lease_duration = options.lease_duration,
                                                   .renew_deadline = options.renew_deadline,
                                                   .retry_period = options.retry_period},
                                                  std::move(callbacks));
  if (!elector) return elector.error();
  elector_ = std::move(*elector);
  return {};
}

void Leadership::Compete() {
  if (elector_) return elector_->Start();
  const kube::MutexLock lock(mutex_);
  elected_ = kube::SystemClock().Steady();
}

std::optional<kube::SteadyTime> Leadership::AwaitElection(std::optional<kube::Duration> at_most) {
  kube::MutexLock lock(mutex_);
  const auto elected = [this]() KUBE_REQUIRES(mutex_) { return elected_.has_value(); };
  if (at_most) {
    changed_.wait_for(lock, term(), *at_most, elected);
  } else {
    changed_.wait(lock, term(), elected);
  }
  return term_.stop_requested() ? std::nullopt : elected_;
}

void Leadership::AwaitEnd() {
  kube::MutexLock lock(mutex_);
  changed_.wait(lock, term(), [] { return false; });
}

kube::Result<void> Leadership::Resign() {
  if (elector_) elector_->Stop();
  const kube::MutexLock lock(mutex_);
  return ending_;
}

}  // namespace deployment_controller

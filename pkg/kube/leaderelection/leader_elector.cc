#include "kube/leaderelection/leader_elector.h"

#include <thread>
#include <utility>

#include "kube/leaderelection/internal/candidate.h"
#include "kube/leaderelection/internal/lease.h"
#include "kube/util/mutex.h"
#include "kube/util/wait.h"

namespace kube::leaderelection {
namespace {

// The candidate paces its own requests, so they need no rate limit and no retries.
internal::LeaseApi LeaseApiOf(const client::Client& shared, const Options& options) {
  const client::Client client = shared.WithBudget(0, 0);
  const client::Target leases{internal::kLeases, options.ns};
  const client::Target lease{internal::kLeases, options.ns, options.name};
  return {
      .get =
          [=](client::CallOptions call) {
            call.retry_429_for = Duration::zero();
            return client.Get(lease, call);
          },
      .create = [=](const auto&... arguments) { return client.Create(leases, arguments...); },
      .update = [=](const auto&... arguments) { return client.Update(lease, arguments...); },
  };
}

}  // namespace

struct LeaderElector::State {
  State(internal::LeaseApi api, Options options, Callbacks callbacks)
      : candidate(std::move(api), std::move(options), std::move(callbacks), SystemClock()) {}

  void Run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const std::optional<Duration> delay = candidate.Step(stop);
      if (!delay) return;
      wait::Sleep(*delay, stop);
    }
    candidate.Resign();
  }

  internal::Candidate candidate;

  Mutex mutex;
  bool may_start KUBE_GUARDED_BY(mutex) = true;
  std::jthread thread KUBE_GUARDED_BY(mutex);
};

Result<std::unique_ptr<LeaderElector>> LeaderElector::Create(const client::Client& client,
                                                             Options options, Callbacks callbacks) {
  if (const Result<void> valid = Validate(options); !valid) return valid.error();
  internal::LeaseApi api = LeaseApiOf(client, options);
  return std::unique_ptr<LeaderElector>(new LeaderElector(
      std::make_unique<State>(std::move(api), std::move(options), std::move(callbacks))));
}

LeaderElector::LeaderElector(std::unique_ptr<State> state) : state_(std::move(state)) {}

LeaderElector::~LeaderElector() { Stop(); }

void LeaderElector::Start() {
  const MutexLock lock(state_->mutex);
  if (!std::exchange(state_->may_start, false)) return;
  state_->thread = std::jthread([this](const std::stop_token& stop) { state_->Run(stop); });
}

void LeaderElector::Stop() {
  const MutexLock lock(state_->mutex);
  state_->may_start = false;
  state_->thread = {};
}

bool LeaderElector::IsLeader() const { return state_->candidate.IsLeader(); }

Result<void> LeaderElector::CheckReady() const {
  if (std::optional<Error> failure = state_->candidate.failure()) return *std::move(failure);
  return {};
}

}  // namespace kube::leaderelection

#pragma once

#include <condition_variable>
#include <memory>
#include <thread>

#include "kube/client/config.h"
#include "kube/client/internal/exec_credential.h"
#include "kube/client/internal/limits.h"
#include "kube/client/internal/transport.h"
#include "kube/util/mutex.h"

namespace kube::client::internal {

// Keeps an exec plugin's credential, and runs the plugin, one at a time, when there is none.
// The run has a thread of its own: a caller with a short deadline may leave, and the next one
// still gets the result.
//
// Thread-safe.
class PluginRunner {
 public:
  using Credential = std::shared_ptr<const ExecCredential>;

  PluginRunner(ExecPlugin plugin, const Clock& clock, Duration time_limit = kPluginTimeLimit)
      : plugin_(std::move(plugin)), clock_(clock), time_limit_(time_limit) {}

  // `exec_info` is called only if the plugin has to run.
  Result<Credential> Get(const Patience& patience, const std::function<std::string()>& exec_info);

  // Forgets `credential`, unless it has been replaced already.
  void Discard(const Credential& credential);

  // Likewise, but as if the run that gave it had failed with `why`.
  void Reject(const Credential& credential, const Error& why);

 private:
  bool NeedsRun() const KUBE_REQUIRES(mutex_);
  Result<Credential> Run(std::string exec_info, std::string_view last_token,
                         const std::stop_token& stop) const;

  const ExecPlugin plugin_;
  const Clock& clock_;
  const Duration time_limit_;

  Mutex mutex_;
  std::condition_variable_any finished_;
  bool running_ KUBE_GUARDED_BY(mutex_) = false;
  Result<Credential> latest_ KUBE_GUARDED_BY(mutex_) = Credential();  // Of the last run.
  std::string last_token_ KUBE_GUARDED_BY(mutex_);                    // Outlives a failed run.
  bool discarded_ KUBE_GUARDED_BY(mutex_) = true;
  bool ran_for_discard_ KUBE_GUARDED_BY(mutex_) = false;
  SteadyTime finished_at_ KUBE_GUARDED_BY(mutex_);
  std::jthread thread_ KUBE_GUARDED_BY(mutex_);  // Last, so that it is joined first.
};

}  // namespace kube::client::internal

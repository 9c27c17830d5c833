#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "kube/client/config.h"
#include "kube/client/internal/exec_credential.h"
#include "kube/client/internal/limits.h"
#include "kube/client/internal/transport.h"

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

 private:
  bool NeedsRun() const;
  Result<Credential> Run(std::string exec_info, const std::stop_token& stop) const;

  const ExecPlugin plugin_;
  const Clock& clock_;
  const Duration time_limit_;

  std::mutex mutex_;
  std::condition_variable_any finished_;
  bool running_ = false;                      // Guarded by mutex_, as are the next three.
  Result<Credential> latest_ = Credential();  // Of the last run.
  bool discarded_ = true;
  SteadyTime finished_at_;
  std::jthread thread_;  // Last, so that it is joined first.
};

}  // namespace kube::client::internal

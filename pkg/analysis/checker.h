#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "analysis/pacer.h"
#include "analysis/scheduler.h"
#include "settings/watched_file.h"

namespace deployment_controller::analysis {

// The Scheduler with its threads, its file and its Prometheus.
//
// One thread at a time may call it.
class Checker {
 public:
  // Fails if the file cannot be used now. Sends nothing.
  static kube::Result<std::unique_ptr<Checker>> Open(const std::string& path,
                                                     const std::string& user_agent,
                                                     kube::metrics::Registry& registry);
  ~Checker() { Stop(); }

  Scheduler& scheduler() { return *scheduler_; }

  // Starts the threads. One of them calls Reload every second.
  void Start();
  // Afterwards the scheduler wakes nobody by itself.
  void Stop();

  // Puts the file in force if its content has changed. After an error, the earlier checks stay.
  kube::Result<void> Reload() { return file_.Load(); }

 private:
  Checker(std::string path, std::string user_agent, kube::metrics::Registry& registry);

  kube::Result<void> Use(const std::string& text, kube::metrics::Registry& registry);
  kube::Result<Catalogue> CatalogueOf(const std::string& text);
  Answer Send(const Prometheus& prometheus, int per_second, const Question& question);

  const std::string user_agent_;
  const kube::metrics::Family<kube::metrics::Counter> queries_;
  const kube::metrics::Histogram query_durations_;
  settings::WatchedFile file_;
  Pacer pacer_;
  Pacer slow_pacer_;
  std::stop_source stop_;
  std::unique_ptr<Scheduler> scheduler_;
  std::vector<std::jthread> threads_;
};

}  // namespace deployment_controller::analysis

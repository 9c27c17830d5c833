#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "apps/deployment.h"
#include "controller/reconciler.h"
#include "kube/util/clock.h"
#include "metrics/registry.h"

namespace kube::controller {

// The metrics about reconciles, rollouts and stalls, which are the same in every mode. A Deployment
// has series of its own only while it is rolling or stalled.
//
// Thread-safe.
class RolloutMetrics {
 public:
  RolloutMetrics(metrics::Registry& registry, const Clock& clock);

  // `before` is null for a Deployment that is seen for the first time.
  void Changed(const apps::Deployment* before, const apps::Deployment& after);
  void Deleted(const apps::Deployment& deployment);

  // Returns whether the report has a disagreement that the previous one did not.
  bool Reconciled(const std::string& key, const Report& report);

 private:
  std::vector<metrics::Sample> RollingSeries() const;
  std::vector<metrics::Sample> StalledSeries() const;
  std::vector<metrics::Sample> StallsByReason() const;

  const Clock& clock_;
  std::vector<metrics::Counter> reconciles_;  // By Outcome.
  const metrics::Family<metrics::Counter> outcomes_;
  const metrics::Family<metrics::Counter> recoveries_;
  const metrics::Histogram duration_;
  const metrics::Gauge in_progress_;
  const metrics::Gauge disagreements_;

  mutable std::mutex mutex_;  // Guards the three maps, all by key.
  std::map<std::string, WallTime> rolling_since_;
  std::map<std::string, std::string> stalled_;
  std::map<std::string, std::string> disagreeing_;

  std::vector<metrics::Registration> collectors_;  // Last, so that they end first.
};

}  // namespace kube::controller

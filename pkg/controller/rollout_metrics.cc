#include "controller/rollout_metrics.h"

#include <algorithm>

#include "diagnosis/diagnosis.h"
#include "rollout/conditions.h"
#include "rollout/verdict.h"

namespace deployment_controller::controller {
namespace {

std::string MetricName(const char* suffix) {
  return std::string("deployment_controller_") + suffix;
}

kube::metrics::Labels LabelsOf(const std::string& key) {
  const auto [ns, name] = kube::api::SplitKey(key);
  return {{"namespace", std::string(ns)}, {"deployment", std::string(name)}};
}

bool HasReason(const apps::Deployment& deployment, std::string_view reason) {
  const apps::Condition* verdict = rollout::StoredVerdict(deployment);
  return verdict != nullptr && verdict->reason == reason;
}

// A timeout that was already there is the previous rollout's.
bool JustTimedOut(const apps::Deployment* before, const apps::Deployment& after) {
  return before != nullptr && HasReason(after, rollout::kTimedOut) &&
         !HasReason(*before, rollout::kTimedOut);
}

bool IsMidRollout(const apps::Deployment& deployment) {
  const apps::DeploymentStatus& status = deployment.status;
  if (deployment.paused || HasReason(deployment, rollout::kTimedOut)) return false;
  if (status.observed_generation == 0 || status.counts.updated < status.counts.replicas)
    return true;
  // A pause and a resume alone are no rollout.
  if (HasReason(deployment, rollout::kPaused)) return false;
  return rollout::StoredVerdict(deployment) != nullptr &&
         !HasReason(deployment, rollout::kNewReplicaSetAvailable) &&
         !rollout::IsComplete(deployment, status);
}

// Sets the entry, or drops it for an empty text. Returns whether it is new.
bool Track(std::map<std::string, std::string>& map, const std::string& key,
           const std::optional<std::string>& text) {
  if (!text) return false;
  if (!text->empty()) return map.insert_or_assign(key, *text).second;
  map.erase(key);
  return false;
}

}  // namespace

RolloutMetrics::RolloutMetrics(kube::metrics::Registry& registry, const kube::Clock& clock)
    : clock_(clock),
      outcomes_(registry.AddCounter(MetricName("rollouts_total"), "Rollouts, by how they ended.")),
      recoveries_(registry.AddCounter(MetricName("recoveries_total"),
                                      "Failed rollouts that on-failure restored or undid.")),
      duration_(registry
                    .AddHistogram(MetricName("rollout_duration_seconds"),
                                  "From a new template to its completion.",
                                  {1, 5, 15, 30, 60, 120, 300, 600, 1200, 3600})
                    .With()),
      in_progress_(
          registry.AddGauge(MetricName("rollouts_in_progress"), "Rollouts under way.").With()),
      disagreements_(registry
                         .AddGauge(MetricName("shadow_disagreements"),
                                   "Deployments whose planned write is over 5 s overdue.")
                         .With()) {
  const auto reconciles = registry.AddCounter(MetricName("reconciles_total"), "Passes, by result.");
  for (const char* result : {"success", "error", "conflict", "waiting"}) {
    reconciles_.push_back(reconciles.With({{"result", result}}));
  }
  // Series that start at zero let rate() see their first increase.
  for (const char* each : {"complete", "timed_out", "superseded"})
    outcomes_.With({{"outcome", each}});
  for (const char* each : {"restore", "undo"}) recoveries_.With({{"action", each}});

  collectors_ = {
      registry.CollectGauge(MetricName("deployment_rolling"), "1 while this Deployment rolls out.",
                            [this] { return RollingSeries(); }),
      registry.CollectGauge(MetricName("deployment_stalled"), "1 while this Deployment is stalled.",
                            [this] { return StalledSeries(); }),
      registry.CollectGauge(MetricName("stalled_deployments"), "Stalled Deployments, by reason.",
                            [this] { return StallsByReason(); })};
}

void RolloutMetrics::Changed(const apps::Deployment* before, const apps::Deployment& after) {
  if (after.undecodable) return;
  // An upgraded apiserver may change the digest, but never the generation with it.
  const bool new_template =
      before != nullptr && before->generation != after.generation && before->digest != after.digest;
  const bool begins = (new_template && !after.paused) ||
                      (IsMidRollout(after) && (before == nullptr || !IsMidRollout(*before)));
  const std::string key = after.id.Key();
  const kube::WallTime now = clock_.Wall();

  const std::scoped_lock lock(mutex_);
  const auto end = [&](const char* outcome) {
    if (rolling_since_.erase(key) > 0) outcomes_.With({{"outcome", outcome}}).Add();
  };
  if (new_template) end("superseded");
  if (begins) rolling_since_.emplace(key, now);
  if (const auto rolling = rolling_since_.find(key); rolling != rolling_since_.end()) {
    if (rollout::IsComplete(after, after.status)) {
      duration_.Observe(kube::metrics::Seconds(now - rolling->second));
      end("complete");
    } else if (JustTimedOut(before, after)) {
      end("timed_out");
    }
  }
  in_progress_.Set(static_cast<double>(rolling_since_.size()));
}

void RolloutMetrics::Deleted(const apps::Deployment& deployment) {
  const std::scoped_lock lock(mutex_);
  rolling_since_.erase(deployment.id.Key());
  in_progress_.Set(static_cast<double>(rolling_since_.size()));
}

bool RolloutMetrics::Reconciled(const std::string& key, const Report& report) {
  reconciles_[static_cast<size_t>(report.outcome)].Add();
  if (report.began_restore) recoveries_.With({{"action", "restore"}}).Add();
  if (report.undone) recoveries_.With({{"action", "undo"}}).Add();

  const std::scoped_lock lock(mutex_);
  Track(stalled_, key, report.stall_reason);
  const bool is_new = Track(disagreeing_, key, report.disagreement);
  disagreements_.Set(static_cast<double>(disagreeing_.size()));
  return is_new;
}

std::vector<kube::metrics::Sample> RolloutMetrics::RollingSeries() const {
  std::vector<kube::metrics::Sample> samples;
  const std::scoped_lock lock(mutex_);
  samples.reserve(rolling_since_.size());
  for (const auto& [key, since] : rolling_since_) samples.push_back({LabelsOf(key), 1});
  return samples;
}

std::vector<kube::metrics::Sample> RolloutMetrics::StalledSeries() const {
  std::vector<kube::metrics::Sample> samples;
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, reason] : stalled_) {
    samples.push_back({LabelsOf(key), 1});
    samples.back().labels["reason"] = reason;
  }
  return samples;
}

std::vector<kube::metrics::Sample> RolloutMetrics::StallsByReason() const {
  std::vector<kube::metrics::Sample> samples;
  const std::scoped_lock lock(mutex_);
  for (const std::string_view reason : diagnosis::kReasons) {
    const auto count = std::count_if(stalled_.begin(), stalled_.end(),
                                     [&](const auto& each) { return each.second == reason; });
    samples.push_back({{{"reason", std::string(reason)}}, static_cast<double>(count)});
  }
  return samples;
}

}  // namespace deployment_controller::controller

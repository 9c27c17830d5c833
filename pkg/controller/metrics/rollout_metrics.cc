#include "controller/metrics/rollout_metrics.h"

#include "diagnosis/last_failure.h"
#include "rollout/records/annotations.h"
#include "rollout/status/phase.h"

namespace deployment_controller::controller {
namespace {

using rollout::Phase;

constexpr std::chrono::minutes kRecent(15);

std::string MetricName(const char* suffix) {
  return std::string("deployment_controller_") + suffix;
}

std::vector<kube::metrics::Sample> SeriesWithReason(
    const std::map<std::string, std::string>& reasons) {
  std::vector<kube::metrics::Sample> samples;
  for (const auto& [key, reason] : reasons) {
    samples.push_back({LabelsOf(key), 1});
    samples.back().labels["reason"] = reason;
  }
  return samples;
}

bool IsMidRollout(const apps::Deployment& deployment) {
  const Phase phase = rollout::PhaseOf(deployment);
  return phase == Phase::kRollingOut || phase == Phase::kBlocked || phase == Phase::kHolding;
}

// Sets the entry or, without a value, drops it. Returns whether the entry is new.
bool Track(std::map<std::string, std::string>& map, const std::string& key,
           const std::optional<std::string>& value) {
  if (value) return map.insert_or_assign(key, *value).second;
  map.erase(key);
  return false;
}

// An edit of a ConfigMap shows in the Deployment only by this.
bool AwaitsConfig(const apps::Deployment& deployment) {
  return deployment.annotations.Get(rollout::kObservedConfig) == rollout::kAwaitedConfig;
}

}  // namespace

kube::metrics::Labels LabelsOf(const std::string& key) {
  const auto [ns, name] = kube::api::SplitKey(key);
  return {{"namespace", std::string(ns)}, {"deployment", std::string(name)}};
}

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
      registry.CollectGauge(
          MetricName("deployment_failed"),
          "1 while this Deployment is past its deadline, or its last release has failed.",
          [this] { return FailedSeries(); }),
      registry.CollectGauge(
          MetricName("deployment_timed_out_recently"),
          "1 for 15 minutes after a rollout of this Deployment has timed out or was aborted.",
          [this] {
            const kube::MutexLock lock(mutex_);
            return RecentSeries(recent_timeouts_);
          }),
      registry.CollectGauge(
          MetricName("deployment_recovered_recently"),
          "1 for 15 minutes after on-failure has restored or undone a rollout of this Deployment.",
          [this] {
            const kube::MutexLock lock(mutex_);
            return RecentSeries(recent_recoveries_);
          }),
      registry.CollectGauge(MetricName("stalled_deployments"), "Stalled Deployments, by reason.",
                            [this] { return StallsByReason(); })};
}

void RolloutMetrics::Changed(const apps::Deployment* before, const apps::Deployment& after) {
  if (after.undecodable) return;
  // An upgraded apiserver may change the digest, but never the generation with it.
  const bool new_template =
      before != nullptr &&
      ((before->generation != after.generation && before->digest != after.digest) ||
       (AwaitsConfig(after) && !AwaitsConfig(*before)));
  const bool begins = (new_template && !after.paused) ||
                      (IsMidRollout(after) && (before == nullptr || !IsMidRollout(*before)));
  const std::string key = after.id.Key();
  const kube::WallTime now = clock_.Wall();

  const kube::MutexLock lock(mutex_);
  Track(failed_, key, diagnosis::FailureReason(after));
  const Phase phase = rollout::PhaseOf(after);
  if (new_template) EndRollout(key, "superseded");
  if (new_template || phase == Phase::kComplete) timed_out_.erase(key);
  if (before == nullptr && phase == Phase::kFailed) timed_out_.insert(key);
  if (begins && !timed_out_.contains(key)) rolling_since_.emplace(key, now);
  if (const auto rolling = rolling_since_.find(key); rolling != rolling_since_.end()) {
    // A failure that was already there belongs to the previous rollout.
    const bool newly = before != nullptr && rollout::PhaseOf(*before) != phase;
    if (phase == Phase::kComplete) {
      duration_.Observe(kube::metrics::Seconds(now - rolling->second));
      EndRollout(key, "complete");
    } else if (phase == Phase::kFailed && newly) {
      EndRollout(key, "timed_out");
      recent_timeouts_[key] = {clock_.Steady(), LabelsOf(key)};
      timed_out_.insert(key);
    }
  }
  in_progress_.Set(static_cast<double>(rolling_since_.size()));
}

void RolloutMetrics::EndRollout(const std::string& key, const char* outcome) {
  if (rolling_since_.erase(key) > 0) outcomes_.With({{"outcome", outcome}}).Add();
}

void RolloutMetrics::Deleted(const apps::Deployment& deployment) {
  const kube::MutexLock lock(mutex_);
  const std::string key = deployment.id.Key();
  rolling_since_.erase(key);
  timed_out_.erase(key);
  failed_.erase(key);
  recent_timeouts_.erase(key);
  recent_recoveries_.erase(key);
  in_progress_.Set(static_cast<double>(rolling_since_.size()));
}

bool RolloutMetrics::Reconciled(const std::string& key, const Report& report) {
  reconciles_[static_cast<size_t>(report.outcome)].Add();
  const kube::MutexLock lock(mutex_);
  if (report.recovery != rollout::OnFailure::kNothing) {
    const char* action = report.recovery == rollout::OnFailure::kUndo ? "undo" : "restore";
    recoveries_.With({{"action", action}}).Add();
    Incident& incident = recent_recoveries_[key] = {clock_.Steady(), LabelsOf(key)};
    incident.labels["action"] = action;
  }
  Track(stalled_, key, report.stall);
  const bool is_new = Track(disagreeing_, key, report.disagreement);
  disagreements_.Set(static_cast<double>(disagreeing_.size()));
  return is_new;
}

std::vector<kube::metrics::Sample> RolloutMetrics::RecentSeries(Incidents& incidents) const {
  const kube::SteadyTime now = clock_.Steady();
  std::erase_if(incidents, [&](const auto& each) { return now - each.second.time >= kRecent; });
  std::vector<kube::metrics::Sample> samples;
  for (const auto& [key, incident] : incidents) samples.push_back({incident.labels, 1});
  return samples;
}

std::vector<kube::metrics::Sample> RolloutMetrics::RollingSeries() const {
  std::vector<kube::metrics::Sample> samples;
  const kube::MutexLock lock(mutex_);
  samples.reserve(rolling_since_.size());
  for (const auto& [key, since] : rolling_since_) samples.push_back({LabelsOf(key), 1});
  return samples;
}

std::vector<kube::metrics::Sample> RolloutMetrics::StalledSeries() const {
  const kube::MutexLock lock(mutex_);
  return SeriesWithReason(stalled_);
}

std::vector<kube::metrics::Sample> RolloutMetrics::FailedSeries() const {
  const kube::MutexLock lock(mutex_);
  return SeriesWithReason(failed_);
}

std::vector<kube::metrics::Sample> RolloutMetrics::StallsByReason() const {
  std::map<std::string, double> counts;
  for (const std::string_view reason : diagnosis::kReasonNames) counts.emplace(reason, 0);
  const kube::MutexLock lock(mutex_);
  for (const auto& [key, reason] : stalled_) ++counts[reason];
  std::vector<kube::metrics::Sample> samples;
  samples.reserve(counts.size());
  for (const auto& [reason, count] : counts) samples.push_back({{{"reason", reason}}, count});
  return samples;
}

}  // namespace deployment_controller::controller

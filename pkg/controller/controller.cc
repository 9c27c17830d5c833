#include "controller/controller.h"

#include <glog/logging.h>

#include <algorithm>

#include "kube/util/error_handlers.h"
#include "kube/util/text.h"
#include "logging/json_log.h"
#include "rollout/records/conditions.h"
#include "rollout/revisions/stored_progress.h"
#include "rollout/status/canary_status.h"
#include "rollout/status/phase.h"

namespace deployment_controller::controller {
namespace {

constexpr const char* kQueueName = "deployment";

void LogStep(const kube::api::Identity& deployment, const rollout::Step& step) {
  VLOG(2) << kube::Printable(deployment.Key()) << ": "
          << kube::Printable(rollout::Describe(step.action)) << ", because " << step.reason;
}

void LogMissedDeadline(const apps::Deployment& before, const apps::Deployment& after) {
  const auto failed = [](const apps::Deployment& each) {
    return rollout::PhaseOf(each) == rollout::Phase::kFailed;
  };
  const apps::Condition* progressing = rollout::StoredProgressing(after);
  if (progressing == nullptr || !failed(after) || failed(before)) return;
  // An abort only borrows that reason, and its own Warning has the real one.
  if (rollout::StoredCanaryState(after) == rollout::CanaryState::kAborted) return;
  const logging::AboutDeployment about(after.id.Key());
  LOG(WARNING) << kube::Printable(after.id.Key()) << ": " << rollout::kTimedOut << ": "
               << kube::Printable(progressing->message);
}

// One worker is always left for other namespaces, in case a webhook hangs every request in one
// namespace.
kube::runtime::ControllerOptions OptionsFor(int workers) {
  return {.workers = workers,
          .queue = {.max_running_per_namespace = static_cast<size_t>(std::max(workers - 1, 1))}};
}

// `recorder` is null if no Events are to be sent.
auto SinkFor(kube::events::Recorder* recorder) {
  return [recorder](const kube::api::Identity& deployment, const rollout::Event& event) {
    if (event.warning || event.milestone || VLOG_IS_ON(1)) {
      LOG_AT_LEVEL(event.warning ? google::GLOG_WARNING : google::GLOG_INFO)
          << kube::Printable(deployment.Key()) << ": " << event.reason << ": "
          << kube::Printable(event.message, 2048);
    }
    if (recorder == nullptr) return;
    if (event.milestone) return recorder->RecordMilestone(deployment, event.reason, event.message);
    recorder->Record(deployment,
                     event.warning ? kube::events::Type::kWarning : kube::events::Type::kNormal,
                     event.reason, event.message);
  };
}

}  // namespace

Controller::Controller(kube::runtime::Manager& manager, WritePolicy policy, int workers,
                       Dependencies dependencies)
    : dependencies_(std::move(dependencies)),
      workers_(manager.AddController(kQueueName, OptionsFor(workers))),
      reconciler_(
          policy, dependencies_.informers, workers_.queue(), dependencies_.cluster,
          dependencies_.other,
          {LogStep,
           SinkFor(policy.writes ? &manager.EventsAbout(apps::Deployment::kResource) : nullptr)},
          kube::SystemClock(), dependencies_.extensions),
      metrics_(manager.registry(), kube::SystemClock()),
      canary_metrics_(manager.registry(), kube::SystemClock()) {
  CollectGauges(manager.registry());
  workers_.SetReconcile([this](const std::string& key) { return Reconcile(key); });
  manager.OnStart([this] { Start(); });
  manager.AddTask([this](const std::stop_token& stop) { ReadPodEvents(stop); });
  manager.AddReadyCheck([this] { return CheckReady(); });
}

void Controller::CollectGauges(kube::metrics::Registry& registry) {
  collectors_.push_back(registry.CollectGauge(
      "deployment_controller_other_controller_active",
      "1 while it yields to another Deployment controller, in any namespace.", [this] {
        return std::vector<kube::metrics::Sample>{{{}, dependencies_.other.Evidence() ? 1.0 : 0.0}};
      }));
  const Fence* fence = dependencies_.extensions.fence;
  if (fence == nullptr) return;
  collectors_.push_back(registry.CollectGauge(
      "deployment_controller_fence_up",
      "1 while the admission policy and its binding are in force.", [fence] {
        return std::vector<kube::metrics::Sample>{{{}, fence->IsUp() ? 1.0 : 0.0}};
      }));
  collectors_.push_back(registry.CollectGauge(
      "deployment_controller_managed_namespaces", "Namespaces behind the fence.", [fence] {
        return std::vector<kube::metrics::Sample>{{{}, static_cast<double>(fence->CountCovered())}};
      }));
}

void Controller::Start() {
  // This handler is added only now, so that a standby does not count the leader's rollouts too.
  using apps::Deployment;
  dependencies_.informers.deployments.AddEventHandler({
      .on_add = [this](const Deployment& added) { metrics_.Changed(nullptr, added); },
      .on_update =
          [this](const Deployment& before, const Deployment& after) {
            LogMissedDeadline(before, after);
            metrics_.Changed(&before, after);
          },
      .on_delete = [this](const Deployment& last, bool) { metrics_.Deleted(last); },
  });
  reconciler_.Start();
}

// The Reconciler has a retry policy of its own, so the workers are never told of an error.
kube::runtime::Outcome Controller::Reconcile(const std::string& key) {
  const logging::AboutDeployment about(key);
  const Report report = reconciler_.Reconcile(key);
  if (Triggers::StandsForOrphans(key)) return kube::runtime::Done();  // That was no pass to count.
  const bool disagrees = metrics_.Reconciled(key, report);
  canary_metrics_.Reconciled(key, report);
  SetTimers(workers_.queue(), key, report);

  LOG_IF(WARNING, disagrees) << kube::Printable(key) << ": the cluster disagrees with our plan to "
                             << kube::Printable(report.disagreement.value_or(""));
  if (report.outcome == Outcome::kError && report.error) {
    kube::HandleError(report.error->Wrap("Deployment " + key));
  }
  if (report.relist_due) dependencies_.request_relist();
  return kube::runtime::Done();
}

void Controller::ReadPodEvents(const std::stop_token& stop) {
  PodEventReader& reader = reconciler_.pod_events();
  const std::stop_callback on_stop(stop, [&] { reader.ShutDown(); });
  while (reader.ReadNext(/*wait=*/true)) continue;
}

kube::Result<void> Controller::CheckReady() const {
  const std::optional<std::string> evidence = dependencies_.other.Evidence();
  if (!evidence) return {};
  return kube::Error{kube::ErrorCode::kUnavailable, *evidence};
}

}  // namespace deployment_controller::controller

#pragma once

#include <optional>
#include <set>
#include <string>

#include "controller/reconciler.h"
#include "kube/workqueue/work_queue.h"
#include "test/simulation/model/model_checks.h"
#include "test/simulation/model/model_cluster.h"
#include "test/simulation/model/model_config_store.h"
#include "test/simulation/model/model_network.h"
#include "test/simulation/model/model_notifier.h"
#include "test/simulation/model/model_test_runner.h"
#include "test/simulation/model/referee.h"
#include "test/simulation/model/watch.h"

namespace deployment_controller::simulation {

// One life of the controller's process: the real stores, handlers, queue and reconciler, with one
// worker and no resync. To destroy it is to crash.
class Daemon {
 public:
  Daemon(World& world, ModelCluster& cluster, Referee& referee, Mode mode,
         controller::Listener listener);

  // Reconciles one key, if any is ready.
  std::optional<controller::Report> Work();

  void StumbleOneWatch();
  // Brings all events to the handlers, except those of a stalled watch. It also takes the checks'
  // measurements that are due.
  void FollowWatches();
  // Stalls one watch until ResumeWatches is called.
  void StallOneWatch();
  void StallConfigMaps() { config_maps_.watch.stalled = true; }
  void ResumeWatches(bool relist);
  // Queues every Deployment, as the daemon's periodic resync does.
  void Resync() { deployments_.Relist(); }

  // With every event handled and the queue empty, runs a pass that nothing has asked for. If that
  // finds work, a wake-up was lost, even if some timer would have made up for it later.
  void ProbeForLostWakeUps();

  int passes() const { return passes_; }

  // The next timer of the queue or of the checks.
  std::optional<kube::SteadyTime> NextDue() const {
    return Earlier(queue_.NextDue(), checks_.NextDue());
  }

 private:
  controller::Report Reconcile(const std::string& key);

  World& world_;
  const Mode mode_;
  ModelCluster& cluster_;
  Referee& referee_;
  Watch<DeploymentRecord> deployments_;
  Watch<ReplicaSetRecord> replica_sets_;
  Watch<PodRecord> pods_;
  Watch<NamespaceRecord> namespaces_;
  ModelNetwork network_;
  ModelChecks checks_;
  ModelConfigStore config_maps_;
  ModelTestRunner tests_;
  ModelNotifier notifier_;
  kube::workqueue::WorkQueue queue_;
  controller::OtherController other_;
  controller::Reconciler reconciler_;
  int passes_ = 0;
  std::set<std::string> failing_;  // The keys that are waiting for a retry.
};

}  // namespace deployment_controller::simulation

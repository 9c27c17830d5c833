#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/pass/barriers.h"
#include "controller/pass/memory.h"
#include "controller/pass/report.h"
#include "controller/pass/retry.h"
#include "controller/pass/version_skew.h"
#include "controller/ports/check_source.h"
#include "controller/ports/cluster.h"
#include "controller/ports/config_store.h"
#include "controller/ports/listener.h"
#include "controller/ports/notifier.h"
#include "controller/ports/test_runner.h"
#include "kube/util/clock.h"
#include "mode/mode.h"
#include "rollout/model/rollout.h"
#include "traffic/steering.h"

namespace deployment_controller::controller {

// How the fence of coexist mode stands to a Deployment.
enum class Fencing {
  kNone,      // The mode has no fence, or the Deployment is the built-in controller's.
  kMissing,   // Its namespace asks to be behind the fence, and is not.
  kOutdated,  // It is behind a fence that knows no marks, by its namespace's label.
  kByLabel,
  kByMarks,  // Its namespace has lost the label, and only its marks keep it behind the fence.
};

// The state of one pass over one Deployment. The Reconciler makes it, hands it to TakeSteps and
// then to WriteStatus, and drops it. It belongs to one worker.
struct Pass {
  // The snapshot in the planner's terms. It is valid until the executor's next request. Each call
  // also adds what the snapshot shows to its hints.
  rollout::Rollout View();

  // Forgets which template Progressing is about, unless the snapshot has the status that we last
  // stored. Call it whenever the cache or a read brings the Deployment.
  void ForgetReplacedProgressing();

  // These ask for another pass.
  void WakeAfter(kube::Duration delay) { report.WakeAfter(delay, lane); }
  void WakeAt(std::optional<apps::Timestamp> moment, kube::workqueue::Lane in_lane);

  // The Reconciler sets these, and they stay as they are.
  Cluster& cluster;
  const kube::Clock& clock;
  const Listener& listener;
  Barriers& barriers;
  PodEventReader& pod_events;
  VersionSkew& version_skew;
  // These five may be null. See Extensions in reconciler.h.
  CheckSource* checks = nullptr;
  traffic::Steering* steering = nullptr;
  ConfigStore* config_maps = nullptr;
  TestRunner* tests = nullptr;
  Notifier* notifier = nullptr;
  const WritePolicy write_policy;
  const Fencing fencing = Fencing::kNone;
  const kube::workqueue::Lane lane;  // The lane of the Deployment as the pass found it.

  // It comes from the caches. The executor puts each reply into it.
  rollout::Snapshot snapshot;
  // What earlier passes have left, and what the next one will find.
  Memory& memory;

  // These start empty. The pass adds to them, and the Reconciler acts on them at its end.
  std::shared_ptr<const traffic::Position> position;  // The latest router of the snapshot.
  Attempt attempt;
  Report report;
  std::vector<rollout::Event> events;
  std::optional<std::string> withheld_write;  // The first write that `write_policy` has forbidden.
};

}  // namespace deployment_controller::controller

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diagnosis/diagnosis.h"
#include "kube/util/clock.h"
#include "rollout/snapshot.h"
#include "snapshot/survey.h"

// What `explain` says about one Deployment, worked out by the daemon's own planner.
namespace deployment_controller::explain {

enum class State { kStalled, kFailed, kPaused, kDeleting, kProgressing, kComplete };

struct Revision {
  std::string revision;
  std::string replica_set;
  int32_t size = 0;
  int32_t available = 0;
  std::vector<std::string> images;
  bool current = false;
  bool last_good = false;
};

struct NextStep {
  std::string action;
  std::string reason;
};

// The pod that holds the Deployment up.
struct TroubledPod {
  std::string name;
  std::string container;  // Empty if the trouble is not one container's.
  std::string termination_message;
  std::vector<apps::PodEvent> warnings;  // Its latest Warning Events, the oldest first.
};

struct Command {
  std::string purpose;
  std::string line;
};

struct Explanation {
  std::string ns;
  std::string name;
  State state = State::kComplete;
  std::optional<diagnosis::Stall> stall;
  std::optional<TroubledPod> pod;
  std::optional<apps::Condition> last_failure;
  bool restored = false;  // The last good revision stands in for the template in the spec.
  bool paused = false;
  std::string progress_reason;  // Of the stored Progressing condition.
  std::optional<std::chrono::seconds> deadline_in;
  bool observed = true;  // Whether a controller has seen the latest edit.

  bool recreate = false;
  int64_t desired = 0;
  int64_t updated = 0;
  int64_t available = 0;
  int64_t requested = 0;  // The sum of the sizes.
  int64_t max_surge = 0;
  int64_t max_unavailable = 0;

  std::vector<Revision> revisions;  // The latest first.
  std::vector<NextStep> next;
  std::string waiting_for;
  std::vector<std::string> warnings;
  std::vector<Command> commands;
};

// `snapshot` must have the template of each ReplicaSet, as those of snapshot/survey.h do.
Explanation Explain(rollout::Snapshot snapshot, const snapshot::PodDetails& details,
                    kube::WallTime now);

// Whether a list of Deployments should include it.
bool NeedsAttention(const Explanation& explanation);

}  // namespace deployment_controller::explain

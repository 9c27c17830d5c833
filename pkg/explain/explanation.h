#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <set>
#include "analysis/results.h"
#include "diagnosis/diagnosis.h"
#include "kube/util/clock.h"
#include "rollout/model/snapshot.h"
#include "rollout/status/canary_status.h"
#include "snapshot/survey.h"

// What `explain` says about one Deployment, worked out by the daemon's own planner.
namespace deployment_controller::explain {

// Only a list that is followed shows kGone, for a Deployment that has been deleted or has lost the
// selected labels.
enum class State { kStalled, kFailed, kPaused, kDeleting, kProgressing, kComplete, kGone };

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
  apps::Timestamp unready_since;
  std::vector<apps::PodEvent> warnings;  // Its latest Warning Events, the oldest first.
};

struct Command {
  std::string purpose;
  std::string line;
  bool only_waits = false;  // It is of no use to a person who follows the rollout already.
};

// How the user has reached the Deployment, so that the commands we suggest reach the same one.
struct Addressing {
  std::string program = "kubectl deploy";
  std::string kubeconfig;
  std::string context;
};

// How the latest release has ended, for those who wait for it.
struct Verdict {
  enum class Kind { kOpen, kComplete, kFailed };

  Kind kind = Kind::kOpen;
  std::string cause;  // Only of a failure.
};

// Who runs the Deployment's rollouts.
struct Management {
  enum class By { kDaemon, kAnother, kNobody, kUnknown };

  By by = By::kUnknown;
  std::string name;      // The field manager, for kDaemon and kAnother.
  std::string evidence;  // What we go by, or why we cannot tell. It may be empty.
};

// One of our annotations, as it applies to the Deployment.
struct Setting {
  std::string key;  // Without the prefix, such as "on-failure".
  std::string value;
  bool inherited = false;                // It comes from the Namespace.
  std::optional<std::string> overrides;  // The Namespace's value, if the Deployment has its own.
};

struct PlanStep {
  std::string size;  // As the plan has it, such as "25%".
  int64_t pods = 0;  // What that means for the present replicas.
  std::string hold;
  std::optional<int32_t>
      share;  // Of the requests, in parts of rollout::kAllRequests. Needs a route.
};

// What a plan has done to its route.
struct Traffic {
  std::string route;    // "httproute/shop, httproute/inner"
  int32_t share = 0;    // The canary's, in parts of rollout::kAllRequests.
  int32_t by_pods = 0;  // The share that goes to both versions, by their pods.
  bool accepted = false;
  // The Services that have only one side's pods.
  std::vector<std::string> canary_services;
  std::vector<std::string> stable_services;
  std::vector<std::string>
      bypasses;         // Sentences about requests that reach the canary past the weights.
  std::string testers;  // The header whose requests all reach the canary now, or an empty text.
};

// Where the present revision stands in its plan.
struct PlanProgress {
  rollout::CanaryState state = rollout::CanaryState::kAdvancing;
  bool awaits_start = false;  // The revision cannot start yet, as in a pause.
  bool finishing = false;     // All steps are passed.
  int64_t revision = 0;
  int32_t step = 1;
  int32_t steps = 1;
  int32_t attempt = 1;
  int64_t available = 0;  // Of the canary's pods.
  std::chrono::seconds held{};
  std::optional<std::chrono::seconds>
      hold_left;                // Empty for a manual hold, or one that is unknown.
  bool clock_runs = false;      // Whether `held` grows, and `hold_left` shrinks.
  std::string message;          // Of the stored Canary condition.
  std::string stable_revision;  // Empty if no stable version is left.
  std::string job;              // The Job of the step, once that has begun.
  std::string awaited_test;     // The CronJob whose test a promotion would skip.
  bool stable_is_down = false;
  bool can_promote = false;
  bool can_promote_fully = false;
  bool can_abort = false;
  bool can_retry = false;

  std::string StepText() const;  // "step 2 of 3"
};

// How one ConfigMap differs between the version that serves and the present template. It has only
// the names of keys.
struct ConfigChange {
  std::string config_map;
  std::vector<std::string> added;
  std::vector<std::string> changed;
  std::vector<std::string> removed;
  std::string
      earlier_copy;  // It has the data of the version that serves. It is empty if that has none.
};

struct Membership {
  std::string group;
  std::string aborted_with;  // The member whose abort has caused this one's, or an empty text.
};

struct Explanation {
  std::string ns;
  std::string name;
  State state = State::kComplete;
  // When the Deployment got stuck, failed, was paused or held, or last made progress.
  std::optional<apps::Timestamp> since;
  std::chrono::seconds stuck_for{};  // The time from `since` until now.
  Verdict verdict;
  Management management;
  std::optional<diagnosis::Stall> stall;
  std::optional<TroubledPod> pod;
  std::optional<apps::Condition> last_failure;
  std::set<std::string> completed_revisions;  // As the history has them.
  bool awaits_config = false;                 // The template cannot be told yet.
  bool restored = false;  // The last good revision stands in for the template in the spec.
  bool paused = false;
  std::string progress_reason;  // Of the stored Progressing condition.
  std::optional<std::chrono::seconds> deadline_in;
  bool observed = true;  // Whether a controller has seen the latest edit.

  bool namespace_read = false;  // If not, `settings` lacks those that are inherited.
  std::vector<Setting> settings;
  std::vector<PlanStep> plan;            // Empty if there is none, or if it cannot be read.
  std::optional<PlanProgress> progress;  // Empty unless a plan applies to the present revision.
  // The revision of a canary that a paused template has left, and that `abort` would take back.
  std::optional<int64_t> earlier_canary;
  std::optional<analysis::Results> checks;  // Empty until that plan's checks have been measured.
  std::optional<Traffic> traffic;  // Empty unless the route has our weights, and may be read.

  std::vector<ConfigChange> config_changes;  // Empty if the ConfigMaps may not be read.
  std::optional<Membership> membership;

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

// The same explanation a little later: only its times have changed.
Explanation Aged(Explanation explanation, std::chrono::seconds by);

// Whether a list of Deployments should include it.
bool NeedsAttention(const Explanation& explanation);

}  // namespace deployment_controller::explain

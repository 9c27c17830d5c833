#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "apps/config_map.h"
#include "apps/job.h"
#include "apps/replica_set.h"
#include "apps/string_map.h"
#include "kube/util/clock.h"
#include "rollout/model/router.h"
#include "rollout/model/wait.h"
#include "rollout/records/canary_record.h"
#include "rollout/records/event.h"

// What the planner returns. In an action, `name` is the name of a ReplicaSet.
namespace deployment_controller::rollout {

// These actions read from the server, for decisions that must not rest on a stale cache.

struct ReadDeployment {};
struct ReadReplicaSet {
  std::string name;
};
// Reads the Deployment and a ReplicaSet one after the other, so that both templates have the
// defaults of the same apiserver version.
struct CompareTemplates {
  std::string name;
};
struct ListPods {};
// Gives the pass its router. Watches normally answer it, without a request.
struct ReadTraffic {};

// These actions write. Each fails if its object has changed since the snapshot.

struct Adopt {
  std::string name;
};
struct Release {
  std::string name;
};
struct Create {
  apps::NewReplicaSet replica_set;
  std::optional<int32_t> collision_count;  // The count that went into its name.
  std::vector<Event> events;
};
struct Resize {
  std::string name;
  int32_t from = 0;
  int32_t to = 0;  // Equals `from` when only the annotations are out of date.
  apps::StringMap annotations;
};
// Copies settings of the Deployment to a ReplicaSet.
struct Refresh {
  std::string name;
  int32_t min_ready_seconds = 0;
  apps::StringMap annotations;
};
// Notes on a ReplicaSet that admission has edited its template. See template_identity.h.
struct RecordTemplates {
  std::string name;
  apps::StringMap annotations;
  std::optional<Event> event;
};
// Changes only annotations.
struct Annotate {
  std::string name;
  std::string description;  // As Describe returns it.
  apps::StringMap set;
  std::vector<std::string_view> remove;  // The keys are constants.
  std::vector<Event> events;
  std::optional<AbortCause> abort;  // Set if the write aborts a plan.
};
struct Delete {
  std::string name;
};
// Gives the Deployment the template of a ReplicaSet. No other action edits its spec.
struct RollBack {
  std::string name;  // If it is empty, the template stays and only annotations change.
  apps::StringMap set_annotations;
  std::vector<std::string> remove_annotations;
  Event event;
  bool automatic = false;  // True when `on-failure: undo` asks for it, and not a user.
};

// Hands the fields that a rollback has changed back to whoever applied the template. The next
// server-side apply would otherwise conflict with us, and leave behind what the rollback added.
struct ReturnFields {};

// Writes the fence's mark on the Deployment, through its status.
struct MarkDeployment {
  std::string mark;  // If it is empty, the mark is lifted.
};

// Makes the router's next write toward a split.
struct Steer {
  Split split;
  std::string description;  // As Describe returns it.
};

// In these three, `name` is that of a copy of a ConfigMap.
struct CopyConfigMap {
  std::string name;
  std::string original;
  std::vector<apps::CopyOwner> owners;
};
struct OwnCopy {
  std::string name;
  std::vector<apps::CopyOwner> new_owners;
  bool without_deployment = false;  // The Deployment stops being an owner.
};
struct DeleteCopy {
  std::string name;
};

struct StartTest {
  apps::NewJob job;
};
struct StopTest {
  std::string name;  // Of the Job.
};

using Action = std::variant<ReadDeployment, ReadReplicaSet, CompareTemplates, ListPods, Adopt,
                            Release, Create, Resize, Refresh, RecordTemplates, Annotate, Delete,
                            RollBack, ReturnFields, MarkDeployment, ReadTraffic, Steer,
                            CopyConfigMap, OwnCopy, DeleteCopy, StartTest, StopTest>;

struct Step {
  Action action;
  std::string_view reason;  // A string literal that completes the word "because".
};

using Steps = std::vector<Step>;

struct Plan {
  // To be taken in order, before the planner is asked again.
  Steps steps;
  // Why there are no steps. If this is empty too, the Deployment is at rest.
  std::optional<Wait> wait;
  // When the plan may change although nothing has happened.
  std::optional<kube::WallTime> replan_at;
};

bool IsWrite(const Action& action);

// Whether both ask the same of the same object, apart from annotations. A repeated attempt does.
bool IsSameRequest(const Action& a, const Action& b);

// For people: "scale ReplicaSet web-5d4f from 3 to 5".
std::string Describe(const Action& action);

}  // namespace deployment_controller::rollout

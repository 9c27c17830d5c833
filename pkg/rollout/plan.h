#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "apps/replica_set.h"
#include "apps/string_map.h"
#include "kube/util/clock.h"

namespace deployment_controller::rollout {

// An Event to send.
struct Notice {
  std::string reason;
  std::string message;
  bool warning = true;

  bool operator==(const Notice&) const = default;
};

// Reads from the server, for decisions that a stale cache must not make.

struct ReadDeployment {};
struct ReadReplicaSet {
  std::string name;
};
// Reads the Deployment and a ReplicaSet together, so that one server version has defaulted both.
struct CompareTemplates {
  std::string name;
};
struct ListPods {};

// Writes. Each is conditional on the version of its object in the snapshot.

struct Adopt {
  std::string name;
};
struct Release {
  std::string name;
};
struct Create {
  apps::NewReplicaSet replica_set;
  std::optional<int32_t> collision_count;
};
struct Resize {
  std::string name;
  int32_t from = 0;
  int32_t to = 0;  // May equal `from`, when only the annotations are out of date.
  apps::StringMap annotations;
};
struct Refresh {
  std::string name;
  int32_t min_ready_seconds = 0;
  apps::StringMap annotations;
};
struct RecordTemplates {
  std::string name;
  apps::StringMap annotations;
  std::optional<Notice> notice;
};
struct Delete {
  std::string name;
};
// Edits the Deployment itself.
struct RollBack {
  std::string name;  // The ReplicaSet whose template it takes. Empty keeps the template.
  apps::StringMap set_annotations;
  std::vector<std::string> remove_annotations;
  Notice notice;
  bool automatic = false;  // By on-failure, and not at a user's request.
};

using Action = std::variant<ReadDeployment, ReadReplicaSet, CompareTemplates, ListPods, Adopt,
                            Release, Create, Resize, Refresh, RecordTemplates, Delete, RollBack>;

struct Step {
  Action action;
  std::string_view reason;  // A literal.
};

using Steps = std::vector<Step>;

// Steps to take in order, before planning again; or why there are none.
struct Plan {
  Steps steps;
  std::string waiting_for;                  // Empty when at rest.
  std::optional<kube::WallTime> replan_at;  // When time alone may change the plan.
};

bool IsWrite(const Action& action);

// For people: "scale ReplicaSet web-5d4f from 3 to 5".
std::string Describe(const Action& action);

}  // namespace deployment_controller::rollout

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "kube/util/clock.h"
#include "rollout/model/object_ref.h"

// What a Deployment waits for when the planner has no step to take.
namespace deployment_controller::rollout {
namespace wait_for {

// These end when somebody edits the Deployment.

struct Selector {};
struct FreeHashLabel {};  // The selector constrains pod-template-hash.
struct Resume {};
struct NewTemplate {
  std::string restored;  // The ReplicaSet that serves until then.
};
struct ValidPlan {};
struct Replicas {};  // A plan stands still at 0 replicas.

// These end by a command, or by an edit.

struct Promotion {};
struct Retry {
  std::string stable;  // The ReplicaSet that serves until then.
};

// These end with time, or through the work of other components.
struct ConfigMaps {
  enum class Until {
    kSettled,
    kQuiet,  // The same, but the changes have been going on for long.
    kCreated,
    kReadable,
  };
  Until until = Until::kSettled;
  std::string name;  // For kCreated.
};
struct Group {
  std::string members;  // "api and web"
};

struct Decodable {
  ObjectRef object;
};
struct Deletion {};
struct CauseOfFailure {};  // A recovery would end the pods that show it.
struct AvailablePods {
  std::string replica_set;
  std::optional<int32_t> available;  // Set where each further pod lets the rollout advance.
  int32_t size = 0;
};
struct TerminatingPods {};
struct SurplusPods {
  std::string replica_set;
};
struct OldPods {
  std::string replica_set;
  int64_t left = 0;
};
struct Evidence {};  // The hold is over, and the checks have not decided.
struct Test {
  std::string cron_job;
};
struct Route {
  enum class Until { kEndpoints, kAcceptance, kDrain };
  Until until = Until::kEndpoints;
};
struct EndOfHold {
  std::optional<kube::WallTime> until;  // Empty until the hold has begun.
};
struct SizeConfirmation {
  std::string replica_set;
  kube::WallTime until;  // The planner goes on without the confirmation then.
};
struct RestOfBackup {
  kube::WallTime until;  // The planner goes on without the backup's ReplicaSets then.
};

}  // namespace wait_for

using Wait =
    std::variant<wait_for::Selector, wait_for::FreeHashLabel, wait_for::Resume,
                 wait_for::NewTemplate, wait_for::Decodable, wait_for::Deletion,
                 wait_for::CauseOfFailure, wait_for::AvailablePods, wait_for::TerminatingPods,
                 wait_for::SurplusPods, wait_for::OldPods, wait_for::SizeConfirmation,
                 wait_for::ValidPlan, wait_for::Replicas, wait_for::Promotion, wait_for::Retry,
                 wait_for::EndOfHold, wait_for::Evidence, wait_for::Route, wait_for::ConfigMaps,
                 wait_for::Group, wait_for::Test, wait_for::RestOfBackup>;

// The moment at which the wait ends even if nothing happens, if it has one.
std::optional<kube::WallTime> EndOf(const Wait& wait);

// For people. It completes the words "waiting for".
std::string Describe(const Wait& wait);

}  // namespace deployment_controller::rollout

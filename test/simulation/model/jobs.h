#pragma once

#include <string_view>
#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

inline constexpr std::string_view kOwnTest = "no step is passed but by its own attempt's Job";
inline constexpr std::string_view kOneJob = "an attempt at a step has one Job at a time";
inline constexpr std::string_view kNoJobIsLeft = "a Job runs exactly while its step waits for it";

// Where the stored record of a ReplicaSet stands.
Place StoredPlaceOf(const apps::ReplicaSet& replica_set);

// The Job controller and the garbage collector. Some of the Jobs end, or lose their owner.
void RunJobs(World& world, int percent);

// The rules about the Jobs that pass steps.
class TestRules {
 public:
  explicit TestRules(World& world) : world_(world) {}

  void Created(const JobRecord& job);
  // Call it just after the server has applied a write of the controller.
  void Patched(const apps::ReplicaSet& before, const apps::ReplicaSet& after);
  void CheckRest();

 private:
  World& world_;
};

}  // namespace deployment_controller::simulation

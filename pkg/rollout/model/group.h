#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <vector>
#include "rollout/records/canary_plan.h"

namespace deployment_controller::rollout {

// A member that has passed every step, or may, has cleared this many.
inline constexpr auto kAllSteps = static_cast<int32_t>(kMostCanarySteps) + 1;

// An abort, as the other members of a group see it.
struct GroupAbort {
  int32_t round = 0;  // It is 0 if there is none.
  std::string origin;

  bool operator==(const GroupAbort&) const = default;
  bool operator<(const GroupAbort& other) const {
    return std::tie(round, origin) < std::tie(other.round, other.origin);
  }
};

// What one member needs to know about its group. Its size does not depend on that of the group.
// group/barrier.h works it out. A Deployment without a group has the default values.
struct GroupView {
  // Another member that takes part.
  struct Other {
    std::string name;
    int32_t cleared = 0;  // The steps that it has passed, or is ready to pass.
  };
  static constexpr size_t kMostNamed = 3;

  // The steps that every other member has cleared.
  int32_t Cleared() const { return slowest.empty() ? kAllSteps : slowest.front().cleared; }

  std::string name;
  int64_t size = 0;
  // The others that have cleared the fewest steps, from the slowest. There is one more than
  // kMostNamed, which shows that the list goes on.
  std::vector<Other> slowest;
  // The slowest of those that only a person can move on.
  std::optional<Other> blocker;
  bool blocker_is_paused = false;  // Otherwise it is aborted.
  // A member whose plan has another number of steps, and that number.
  std::string unlike;
  int32_t unlike_steps = 0;

  GroupAbort abort;                                            // The one of the latest round.
  int32_t next_round = 1;                                      // For an attempt that starts now.
  int32_t oldest_round = std::numeric_limits<int32_t>::max();  // Among the releases under way.
  // The member whose abort has caused this member's is running its plan again.
  bool origin_runs_again = false;
  bool origin_may_run_again = false;  // It has a template that is about to start.
};

}  // namespace deployment_controller::rollout

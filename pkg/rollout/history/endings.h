#pragma once

#include <optional>
#include "rollout/model/rollout.h"
#include "rollout/records/history_entry.h"

namespace deployment_controller::rollout {

// How a revision has ended, where no plan's record says so.

// The next value of Hints::ending.
Ending TrackEnding(const Rollout& rollout);

// The end of the revision that `latest` has, which is the Deployment's highest. It is empty while
// that is under way.
std::optional<HistoryEntry> EndOfLatest(const Rollout& rollout, const apps::ReplicaSet& latest);

// An entry for the failure of `failed`, with the cause that the status shows.
HistoryEntry FailureOf(const Rollout& rollout, const apps::ReplicaSet& failed,
                       apps::Timestamp time);

}  // namespace deployment_controller::rollout

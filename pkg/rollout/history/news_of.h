#pragma once

#include <string>
#include "rollout/model/rollout.h"
#include "rollout/records/history_entry.h"
#include "rollout/records/news.h"

namespace deployment_controller::rollout {

std::string IdOfNews(const apps::Deployment& deployment, const HistoryEntry& entry);

// These lack the images, which only the server has. `history` is the one that has the entry.
News NewsOf(const Rollout& rollout, const History& history, const HistoryEntry& entry);
News NewsOfStall(const Rollout& rollout, const apps::Condition& stalled);

// The ReplicaSet that has the revision, or has had it. It is null if that has gone.
const apps::ReplicaSet* ReplicaSetOf(const Rollout& rollout, int64_t revision);

// The revisions that a ReplicaSet has had, from the first to the present one.
std::vector<int64_t> RevisionsOf(const apps::ReplicaSet& replica_set);

}  // namespace deployment_controller::rollout

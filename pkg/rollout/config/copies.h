#pragma once

#include <string>
#include <vector>
#include "rollout/model/plan.h"
#include "rollout/model/rollout.h"

namespace deployment_controller::rollout {

// The copies of ConfigMaps. Each is owned by the ReplicaSets that name it, so the garbage collector
// removes it with the last of them. The Deployment owns it while its spec names it, and from just
// before a ReplicaSet is created until that one has become an owner.

// The writes that must come before the ReplicaSet of the present template is created.
Steps PrepareCopies(const Rollout& rollout);

// The writes that set the owners, make a lost copy again, and delete one that no ReplicaSet came to
// name.
Steps KeepCopies(const Rollout& rollout);

// Whether a copy that `replica_set` names is also needed elsewhere, and might go with it. That is
// so while its owners cannot be read, or have yet to be set.
bool MayBeLastOwner(const Rollout& rollout, const apps::ReplicaSet& replica_set);

// The copies that a ReplicaSet with replicas names, and that are lost and cannot be made again.
std::vector<std::string> LostCopies(const Rollout& rollout);

}  // namespace deployment_controller::rollout

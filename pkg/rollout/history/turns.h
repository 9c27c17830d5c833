#pragma once

#include <optional>
#include "kube/util/clock.h"
#include "rollout/model/plan.h"
#include "rollout/model/rollout.h"
#include "rollout/records/canary_command.h"

namespace deployment_controller::rollout {

// Adds each turn of a release to the history. Most entries go into the write that makes the turn,
// so none is lost in a crash, and none costs a request.

// For the write that gives the present template its revision. They also add the end of the revision
// before.
void AddStart(const Rollout& rollout, kube::WallTime now, Create& create);
void AddStart(const Rollout& rollout, kube::WallTime now, Refresh& refresh);

// What the machine has made of one release.
struct ReleaseTurn {
  const CanaryRecord& before;
  const CanaryRecord& after;
  std::optional<CanaryCommand> obeyed;
  bool has_completed = false;
};
void AddTurn(const Rollout& rollout, const apps::ReplicaSet& replica_set, const ReleaseTurn& turn,
             kube::WallTime now, Annotate& write);

// The entries that need a write of their own: the cause of an abort that needs a diagnosis, the end
// of a release without a plan if somebody listens, and that a sink has taken its news.
Steps KeepHistory(const Rollout& rollout, kube::WallTime now);
// The same for the ReplicaSets of earlier templates, to which only the last can apply.
Steps KeepOlderHistory(const Rollout& rollout);

}  // namespace deployment_controller::rollout

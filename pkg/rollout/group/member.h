#pragma once

#include <cstdint>
#include <string>
#include "rollout/model/group.h"
#include "rollout/model/rollout.h"

namespace deployment_controller::rollout {

// What a group needs to know of one Deployment. It comes only from what is stored, so a restart
// changes none of it, and `explain` finds the same as the daemon.
struct Member {
  // Whether the others wait for it. It has replicas, and a release that is under way, aborted or
  // perhaps about to begin.
  bool takes_part = false;
  int32_t cleared = 0;             // The steps that it has passed, or is ready to pass.
  bool is_about_to_start = false;  // It has a new template, and nothing holds that up.
  bool is_paused = false;
  bool is_aborted = false;

  // These are 0 unless its latest revision is under way. The last two also unless that is at a
  // step.
  int32_t round = 0;
  int32_t step = 0;
  int32_t steps = 0;

  // In a pause, a canary that the template has left is still under way. This counts those too.
  int32_t oldest_round = 0;

  // From the records of all its revisions, since a rollback takes no abort away.
  GroupAbort abort;
  int32_t next_round = 1;
  // The other member whose abort has ended its latest revision, and the round of that abort.
  GroupAbort followed;

  bool IsReady() const { return step > 0 && cleared >= step; }
  bool operator==(const Member&) const = default;
};

// It reads only the Deployment, its Namespace and its ReplicaSets.
Member MemberOf(const Snapshot& snapshot, const std::string& group);

// The other members that keep this one from passing `step`: "api", "api and web", or "api, db, web
// and others".
std::string MembersBehind(const GroupView& group, int32_t step);

// The round of an attempt that the snapshot's Deployment starts now.
int32_t NextRoundOf(const Snapshot& snapshot);

}  // namespace deployment_controller::rollout

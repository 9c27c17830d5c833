#pragma once

#include <optional>

#include "explain/explanation.h"
#include "rollout/model/rollout.h"

namespace deployment_controller::explain {

// Goes by the stored status, as kubectl does, and so stays open until a controller has observed the
// latest edit. Unlike kubectl, it does not take the rollout of an `on-failure: undo` for a success.
// `stall` is the present diagnosis, which may name the cause of a failure.
Verdict VerdictOf(const rollout::Rollout& rollout, const std::optional<diagnosis::Stall>& stall);

// For one who follows a release: if somebody has put an earlier template back between the two
// explanations, the release has failed, however well that template rolls out.
Verdict VerdictAfter(const Explanation& earlier, const Explanation& later);

// A group has failed once a member has, and is complete once all are.
Verdict VerdictOfGroup(const std::vector<Explanation>& members);

}  // namespace deployment_controller::explain

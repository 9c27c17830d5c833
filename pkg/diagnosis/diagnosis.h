#pragma once

#include <optional>

#include "apps/meta.h"
#include "diagnosis/stall.h"
#include "rollout/rollout.h"

// Finds out why a Deployment is stuck. It is pure: it does no I/O, and the time is passed in.
namespace deployment_controller::diagnosis {

struct Diagnosis {
  std::optional<Stall> stall;
  // When the answer may change although nothing has happened.
  std::optional<apps::Timestamp> recheck_at;
};

// `previous` is the last answer. With it, the answer stays the same while the kubelet alternates
// between attempts and back-offs.
Diagnosis Diagnose(const rollout::Rollout& rollout, const std::optional<Stall>& previous,
                   apps::Timestamp now);

}  // namespace deployment_controller::diagnosis

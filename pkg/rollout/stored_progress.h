#pragma once

#include "rollout/rollout.h"

// Reading the Progressing condition that an earlier pass, or another controller, has stored. The
// condition does not say which template it is about, so that has to be worked out.
namespace deployment_controller::rollout {

// Null if the Deployment has no such condition.
const apps::Condition* StoredProgressing(const apps::Deployment& deployment);

// Whether the template has changed since the condition was written.
bool TemplateChanged(const Rollout& rollout);

// Whether the condition says that the present template has missed its deadline.
bool StoredTimeoutIsCurrent(const Rollout& rollout);

// The same, except where we keep the deadline ourselves because another controller writes the
// condition. See progress_record.h.
bool TemplateTimedOut(const Rollout& rollout);

}  // namespace deployment_controller::rollout

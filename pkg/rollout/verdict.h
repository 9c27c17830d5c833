#pragma once

#include "rollout/rollout.h"

// Reading how a rollout stands, from the stored status and from the ReplicaSets.
namespace deployment_controller::rollout {

// The stored Progressing condition, or null.
const apps::Condition* StoredVerdict(const apps::Deployment& deployment);

// Whether `status` shows every replica updated and available, for the present generation.
bool IsComplete(const apps::Deployment& deployment, const apps::DeploymentStatus& status);

apps::DeploymentCounts CountReplicas(const Rollout& rollout);

// Whether the ReplicaSets show the present template complete, with at least one replica.
bool CurrentIsGood(const Rollout& rollout);

// Whether the stored verdict is about an earlier template.
bool TemplateChanged(const Rollout& rollout);

// Whether the stored verdict is that the present template has missed its deadline.
bool TemplateTimedOut(const Rollout& rollout);

}  // namespace deployment_controller::rollout

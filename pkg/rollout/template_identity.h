#pragma once

#include <string>
#include <string_view>

#include "rollout/plan.h"
#include "rollout/snapshot.h"

// Which ReplicaSet stands for a Deployment's template. To take an unchanged template for a new one
// restarts every pod, so this holds even where admission edited the ReplicaSet's copy, and across
// an apiserver upgrade that adds defaults.
namespace deployment_controller::rollout {

struct Rollout;

bool StandsForTemplate(const apps::ReplicaSet& replica_set, const Snapshot& snapshot);

// The template that was submitted for it, unless someone has edited it since: then its own.
apps::TemplateDigest TemplateBehind(const apps::ReplicaSet& replica_set, const Snapshot& snapshot);

// The value of kSubmittedTemplate.
std::string SubmittedAnnotation(std::string_view name, const apps::TemplateDigest& digest);

// Settles doubts about identity by reading, and records what admission did.
Steps SettleIdentity(const Rollout& rollout);

// SettleIdentity asks only whether the template has changed. Before a ReplicaSet is created, these
// reads tell whether it has returned to an earlier one.
Steps ReadEarlierLookAlikes(const Rollout& rollout);

}  // namespace deployment_controller::rollout

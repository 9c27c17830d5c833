#pragma once

#include <string>
#include <string_view>

#include "rollout/model/plan.h"
#include "rollout/model/rollout.h"
#include "rollout/model/snapshot.h"

// Which ReplicaSet stands for a Deployment's template. Mistaking an unchanged template for a new
// one restarts every pod. So the answer must stay right when admission edits the ReplicaSet's copy,
// and when an apiserver upgrade adds defaults. docs/maintainers/template-identity.md explains
// the method.
namespace deployment_controller::rollout {

// The one of `claimed` that has the present template, or null.
const apps::ReplicaSet* FindCurrent(const Snapshot& snapshot, const ReplicaSets& claimed);

// Whether the digests, or the ReplicaSet's record of them, say that it has the present template.
bool StandsForTemplate(const apps::ReplicaSet& replica_set, const Snapshot& snapshot);

// The Deployment's template that the ReplicaSet was created for. If somebody has edited the
// ReplicaSet since, it is the ReplicaSet's own template.
apps::TemplateDigest TemplateBehind(const apps::ReplicaSet& replica_set, const Snapshot& snapshot);

// The value of kSubmittedTemplate.
std::string SubmittedAnnotation(std::string_view name, const apps::TemplateDigest& digest);

// The reads that tell whether the template has really changed, and the writes that record an edit
// by admission.
Steps SettleIdentity(const Rollout& rollout);

// Whether the template seems to be new, but the reads that must confirm it have yet to be taken.
bool AwaitsComparison(const Rollout& rollout);

// The reads that tell whether the template is that of an earlier revision. SettleIdentity looks
// only at the latest, so these must come before a ReplicaSet is created.
Steps ReadEarlierLookAlikes(const Rollout& rollout);

// Whether `digest` is the ReplicaSet's template with admission's recorded edit in it, apart from
// defaults. `kubectl rollout undo` puts that form into the Deployment.
bool IsEditedForm(const apps::TemplateDigest& digest, const apps::ReplicaSet& replica_set);

}  // namespace deployment_controller::rollout

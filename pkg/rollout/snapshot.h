#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "apps/deployment.h"
#include "apps/pod.h"
#include "apps/replica_set.h"
#include "kube/util/clock.h"
#include "rollout/object_ref.h"

// The planner's input. "The executor" is controller/executor.h, which takes the planner's steps.
namespace deployment_controller::rollout {

// What the requests of this pass have shown so far. Every pass starts with none of it, and only the
// executor sets it.
struct PassFacts {
  // The Deployment has been read from the server, and not only from the cache.
  bool deployment_is_live = false;
  // The pods have been listed from the server. A resize clears it.
  bool pods_are_live = false;
  // CompareTemplates has been taken. A reply that brings another template clears it.
  bool templates_compared = false;
  // The ReplicaSet of the present template has been created. A reply that brings another template
  // clears it.
  bool created_current = false;
  // Some ReplicaSet has been scaled up, or created with replicas.
  bool grew = false;
  // The collision count of the last attempt to create a ReplicaSet. The status saves it.
  std::optional<int32_t> collision_count;
  // The names for which a create was answered with AlreadyExists.
  std::set<std::string> taken_names;
  // The names of the ReplicaSets that have been read. AlreadyExists for a name removes it.
  std::set<std::string> read_names;
  // The pod template of each ReplicaSet that a reply has brought, by name. The cache has only
  // their digests.
  std::map<std::string, std::string> stored_templates;
};

// A step that has failed in a way that the Deployment's status should show.
struct FailedWrite {
  bool create = false;  // The step was to create the ReplicaSet of the present template.
  std::string message;
};

// An edit that admission made to a ReplicaSet's template, in answer to a write of ours.
struct AdmissionEdit {
  kube::api::Uid replica_set;
  apps::TemplateDigest stood_for;  // The Deployment's template that the ReplicaSet stands for.
  apps::TemplateDigest stored;     // The template that the server has stored instead.
};

// What earlier passes of this process have learned. A restart loses it, so every decision must be
// safe without it.
struct Hints {
  // The template that the stored Progressing condition is about. The end of a pass sets it. The
  // start of a pass clears it if observedGeneration is no longer `progressing_generation`, because
  // the condition was then written by somebody else, or by a write whose reply was lost.
  std::optional<apps::TemplateDigest> progressing_template;
  int64_t progressing_generation = 0;
  // The last good revision's ReplicaSet. The end of a pass sets it, even without on-failure, in
  // case that annotation comes later. It is only ever replaced.
  kube::api::Uid last_good;
  // When the executor last resized or adopted a ReplicaSet. It is only ever replaced.
  kube::WallTime last_resize;
  // Set when a step fails. A new generation clears it, and so does a plan with no steps left.
  std::optional<FailedWrite> failed_write;
  // The executor adds an edit when a reply shows it, and removes it once RecordTemplates has put it
  // into the ReplicaSet's annotations.
  std::vector<AdmissionEdit> unrecorded_edits;
  // The name of a ReplicaSet whose owner or labels admission changed as we created it. The executor
  // sets or clears it with each create.
  std::string disowned;
};

// Which state of an object a snapshot has. Both fields are empty if it lacks the object.
struct ObjectVersion {
  kube::api::ResourceVersion version;
  int64_t generation = 0;
};

// All that a decision about one Deployment rests on. pkg/snapshot builds it from the caches, and
// the executor replaces an object whenever a reply brings a newer version.
struct Snapshot {
  std::shared_ptr<const apps::Deployment> deployment;
  // The ReplicaSets that it owns, the orphans that it selects, and any that this pass has read.
  std::vector<std::shared_ptr<const apps::ReplicaSet>> replica_sets;
  // The pods of those ReplicaSets.
  std::vector<std::shared_ptr<const apps::Pod>> pods;
  // The name of an earlier Deployment of the namespace with an equal selector, if there is one.
  std::string same_selector;
  PassFacts facts;
  Hints hints;

  // The ReplicaSet of that name, or null.
  const apps::ReplicaSet* Find(std::string_view name) const;

  ObjectVersion VersionOf(const ObjectRef& object) const;

  // An object that could not be decoded, if there is one. Nothing may be written then.
  std::optional<ObjectRef> Undecodable() const;
};

}  // namespace deployment_controller::rollout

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
#include "apps/namespace.h"
#include "apps/pod.h"
#include "apps/pod_event.h"
#include "apps/replica_set.h"
#include "rollout/model/audience.h"
#include "rollout/model/check_findings.h"
#include "rollout/model/config.h"
#include "rollout/model/group.h"
#include "rollout/model/hints.h"
#include "rollout/model/object_ref.h"
#include "rollout/model/router.h"
#include "rollout/model/tests.h"

// The planner's input. "The executor" is controller/pass/executor.h, which takes the planner's
// steps.
namespace deployment_controller::rollout {

// What the requests of this pass have shown so far. Every pass starts with none of it, and only the
// executor sets it. A command, which reads everything from the server, starts with those facts set.
struct PassFacts {
  // The Deployment has been read from the server, and not only from the cache.
  bool deployment_is_live = false;
  // The pods have been listed from the server. A resize clears it.
  bool pods_are_live = false;
  // CompareTemplates has been taken. A reply that brings a newer generation with another template
  // clears it.
  bool templates_compared = false;
  std::string compared_with;  // The ReplicaSet that CompareTemplates has read, if it was taken.
  // How many more reads may try to get both templates from one apiserver version. CompareTemplates
  // sets it, and each later read takes one off.
  int rereads_left = 0;
  // The same for the ReplicaSets of earlier revisions, where only the Deployment is read again. A
  // read of a ReplicaSet sets it, and each read of the Deployment takes one off.
  int deployment_rereads_left = 0;
  // The ReplicaSet of the present template has been created. It is cleared like templates_compared.
  bool created_current = false;
  // Some ReplicaSet has been scaled up, or created with replicas.
  bool grew = false;
  // ReturnFields has been taken.
  bool fields_returned = false;
  // The collision count of the last attempt to create a ReplicaSet. The status saves it.
  std::optional<int32_t> collision_count;
  // The names for which a create was answered with AlreadyExists.
  std::set<std::string> taken_names;
  // The names of the ReplicaSets that have been read. AlreadyExists for a name removes it.
  std::set<std::string> read_names;
  // The pod template of each ReplicaSet that a reply has brought, by name. The cache has only
  // their digests.
  std::map<std::string, std::string> stored_templates;
  // ReadTraffic sets it, and each Steer replaces it. It is cleared when the versions change.
  std::shared_ptr<const Router> router;
};

// Which state of an object a snapshot has. Both fields are empty if it lacks the object.
struct ObjectVersion {
  kube::api::ResourceVersion version;
  int64_t generation = 0;
};

// All that a decision about one Deployment rests on. pkg/snapshot builds it from the caches, and
// the executor replaces an object whenever a reply brings a newer version.
struct Snapshot {
  // It has the template that is rolled out, which may differ from that of `config.applied`.
  std::shared_ptr<const apps::Deployment> deployment;
  Config config;
  GroupView group;
  TestSources tests;
  Audience audience;
  // Its Namespace, which may have defaults. Null where Namespaces may not be read.
  std::shared_ptr<const apps::Namespace> ns;
  // The ReplicaSets that it owns, the orphans that it selects, and any that this pass has read.
  std::vector<std::shared_ptr<const apps::ReplicaSet>> replica_sets;
  // The pods of those ReplicaSets.
  std::vector<std::shared_ptr<const apps::Pod>> pods;
  // The pods are at least as new as this version.
  kube::api::ResourceVersion pods_version;
  // The Events of the pod that the diagnosis has asked about. Null until they have been read.
  std::shared_ptr<const apps::PodEvents> pod_events;
  // The name of an earlier Deployment of the namespace with an equal selector, if there is one.
  std::string same_selector;
  // The latest findings of the checks, and why the checks annotation cannot be followed.
  std::shared_ptr<const CheckFindings> checks;
  ChecksProblem checks_problem;
  // Some route or Service may have a change of ours for this Deployment.
  bool holds_traffic = false;
  kube::Duration route_drain_time{};
  // Set by `explain` and the commands, to the time at which they look. They have no hints, and go
  // by what the daemon has stored.
  std::optional<kube::WallTime> onlooker_time;

  PassFacts facts;
  Hints hints;

  // The Deployment as it is stored.
  const apps::Deployment& Applied() const { return config.applied ? *config.applied : *deployment; }

  // The ReplicaSet of that name, or null.
  const apps::ReplicaSet* Find(std::string_view name) const;

  ObjectVersion VersionOf(const ObjectRef& object) const;

  // An object that could not be decoded, if there is one. Nothing may be written then.
  std::optional<ObjectRef> Undecodable() const;
};

}  // namespace deployment_controller::rollout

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

namespace deployment_controller::rollout {

// A write of ours that the server would not take.
struct Refusal {
  bool create = false;
  std::string message;
};

// What the requests of this pass have shown so far. ReplicaSets go by name.
struct PassFacts {
  bool deployment_is_live = false;  // Read from the server, not from a cache.
  bool pods_are_live = false;
  bool templates_compared = false;
  bool created = false;  // The ReplicaSet for the present template.
  bool grew = false;     // Any ReplicaSet.
  std::optional<int32_t> collision_count;
  std::set<std::string> taken_names;  // A create failed on them.
  std::set<std::string> read_names;
  std::map<std::string, std::string> stored_templates;
};

// Admission answered a write of ours by editing a ReplicaSet's template.
struct AdmissionEdit {
  kube::api::Uid replica_set;
  apps::TemplateDigest stood_for;
  apps::TemplateDigest stored;
};

// What earlier passes of this process remember. It sharpens decisions, and may be lost at any time.
struct Hints {
  // The template that the stored Progressing condition speaks of.
  std::optional<apps::TemplateDigest> judged_template;
  kube::api::Uid last_good;
  kube::WallTime last_resize;
  std::optional<Refusal> refusal;
  std::vector<AdmissionEdit> unrecorded_edits;
  std::string disowned;  // A ReplicaSet that admission relabelled as we created it.
};

// All that a decision about one Deployment rests on.
struct Snapshot {
  std::shared_ptr<const apps::Deployment> deployment;
  // Those that it controls, and any others that may concern it.
  std::vector<std::shared_ptr<const apps::ReplicaSet>> replica_sets;
  std::vector<std::shared_ptr<const apps::Pod>> pods;  // Of those ReplicaSets.
  std::string same_selector;  // An earlier Deployment of the namespace with an equal selector.
  PassFacts facts;
  Hints hints;

  const apps::ReplicaSet* Find(std::string_view name) const {
    for (const auto& replica_set : replica_sets) {
      if (replica_set->id.name == name) return replica_set.get();
    }
    return nullptr;
  }
};

}  // namespace deployment_controller::rollout

#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>

#include "apps/deployment.h"
#include "apps/pod.h"
#include "apps/replica_set.h"
#include "kube/util/clock.h"
#include "test/simulation/model/templates.h"

// The model's objects: what the API shows, beside the truth that the controller has to infer.
namespace deployment_controller::simulation {

struct DeploymentRecord {
  apps::Deployment object;
  Template meaning;
  Template progressing_template;  // The template that the Progressing condition speaks of.
  int64_t acted_generation = 0;   // The newest that a write of the controller has rested on.
  kube::api::Uid last_good;       // The ReplicaSet that the LastGoodRevision condition last named.
  bool orphaning = false;         // It is being deleted, and its ReplicaSets are to stay.
};

// The ReplicaSet controller's work in progress on one ReplicaSet.
struct Sync {
  static constexpr std::chrono::milliseconds kLongestDelay{500};

  int32_t size = 0;
  int64_t generation = 0;
  kube::SteadyTime read_at;
  bool acted = false;

  bool MayStillAct(kube::SteadyTime now) const { return !acted && now - read_at < kLongestDelay; }
};

struct ReplicaSetRecord {
  apps::ReplicaSet object;
  Template submitted;
  Template stored;
  std::optional<Sync> sync;
  // The webhook edited it, and the apiserver was upgraded between the controller's reading the
  // template and recording the edit. Nothing then tells the edit from the new default.
  bool unrecognizable = false;
  bool seen_serving = false;  // Some pass was shown it with every replica available.

  bool StandsFor(const Template& meaning) const {
    return meaning == submitted || meaning == stored;
  }
};

struct PodRecord {
  apps::Pod object;
  bool broken = false;
  bool available = false;
  uint64_t evicted_at = 0;  // The server's version then; 0 if nobody but its ReplicaSet deleted it.

  bool Running() const { return !object.finished && !object.terminating(); }
};

// The bounds of a rollout. Worked out here, so that a mistake of the planner's is not shared.
int64_t CeilingOf(const apps::Deployment& deployment);
int64_t FloorOf(const apps::Deployment& deployment);

bool ShowsComplete(const apps::Deployment& deployment);

// The reason of the Progressing condition, if there is one.
std::string_view ProgressingReasonOf(const apps::Deployment& deployment);

// The ReplicaSet that the LastGoodRevision condition names, if there is one.
std::string_view LastGoodOf(const apps::Deployment& deployment);
std::string_view PreviousGoodOf(const apps::Deployment& deployment);

bool Claims(const apps::Deployment& deployment, const apps::ReplicaSet& replica_set);

void EraseAnnotation(apps::StringMap& annotations, std::string_view key);

std::ostream& operator<<(std::ostream& out, const DeploymentRecord& record);
std::ostream& operator<<(std::ostream& out, const ReplicaSetRecord& record);
std::ostream& operator<<(std::ostream& out, const PodRecord& record);

}  // namespace deployment_controller::simulation

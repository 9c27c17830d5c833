#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>
#include <vector>

#include "apps/config_map.h"
#include "apps/deployment.h"
#include "apps/job.h"
#include "apps/pod.h"
#include "apps/replica_set.h"
#include "kube/util/clock.h"
#include "rollout/records/annotations.h"
#include "test/simulation/model/plans.h"
#include "test/simulation/model/templates.h"

// The model's objects. Each has what the API shows, and beside it the truth that the controller has
// to infer and the referee's notes.
namespace deployment_controller::simulation {

// A restore or an undo that the controller has begun.
struct Recovery {
  kube::api::Uid target;
  int32_t available = 0;  // The available pods that the controller was shown when it began.
  bool target_was_failing = false;  // The controller was shown that too when it began.
};

struct DeploymentRecord {
  apps::Deployment object;
  Template meaning;
  bool orphaning = false;  // It is being deleted, and its ReplicaSets are to stay.
  // It has had both on-failure and a deadline ever since it was created.
  bool always_guarded = true;

  std::optional<Template> completed;  // The latest template that has completed with replicas.
  Template reported_template;         // The template at our latest status write.
  Template progressing_template;      // The same, leaving out the writes during a pause.
  int64_t acted_generation = 0;       // The newest generation that a write of ours has rested on.
  kube::api::Uid last_good;  // The ReplicaSet that the LastGoodRevision condition last named.
  bool status_write_failed = false;  // Our latest attempt to write the status has failed.
  // The rival has written the status. Our next status write outside a pause clears this.
  bool answered_by_rival = false;
  // The latest recovery. An edit by the user that may call it off clears it.
  std::optional<Recovery> recovery;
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
  // It has had replicas under its present revision number.
  bool tried = false;
  // Some pass was shown it with every replica available.
  bool seen_serving = false;
  // Some pass was shown it with a troubled pod, or stalled with no available pod.
  bool seen_in_trouble = false;
  // The pass that answered the next template was shown it failing. Serving in full clears this.
  bool left_in_trouble = false;
  // The latest generation of the Deployment for which our status has shown it as the present one.
  int64_t reported_in = 0;
  // The latest generation in which the controller used up its rereads, and every one of them
  // brought renderings of this ReplicaSet and the Deployment that did not match.
  int64_t always_at_odds_in = 0;

  // What its ConfigMaps had when it was created. The text is empty for one that did not exist.
  std::vector<std::string> colours;

  Account account;  // That of its latest revision.
  // Each place that the sender of a command could have read from it, in order.
  std::vector<Place> visits;
  std::vector<SentCommand> commands;  // The index is a command's id.
  bool proven = false;                // A pass has found it complete while a plan was set.

  int64_t revision() const;
  // Whether the sender of a command would find a place to name.
  bool HasPlace() const { return !FieldOf(object, rollout::kCanaryState, "steps").empty(); }
  // Adds to `visits` the place that a sender would read now, if the plan has moved.
  void NotePlace();
  bool StandsFor(const Template& meaning) const {
    return meaning == submitted || meaning == stored;
  }
};

struct PodRecord {
  apps::Pod object;
  int image = 1;
  bool available = false;
  int restarts = 0;
  bool has_config = false;          // Its container has read its ConfigMaps.
  uint64_t deleted_by_user_at = 0;  // The server's version at that moment, or 0.

  bool Running() const { return !object.finished && !object.terminating(); }
};

struct ConfigMapRecord {
  apps::ConfigMap object;
  std::string colour;  // Its only value.
};

struct JobRecord {
  apps::Job object;
  Place place;  // Where its ReplicaSet's plan stood when it was created.
};

struct NamespaceRecord {
  apps::Namespace object;
};

inline Bounds BoundsOf(const apps::Deployment& deployment) {
  return {deployment.replicas, CeilingOf(deployment)};
}

bool ShowsComplete(const apps::Deployment& deployment);

// The reason of the Progressing condition, if there is one.
std::string_view ProgressingReasonOf(const apps::Deployment& deployment);

// The reason of the Canary condition, if there is one.
std::string_view CanaryReasonOf(const apps::Deployment& deployment);

// The ReplicaSet that the Progressing condition names, if there is one.
std::string_view ProgressingSubjectOf(const apps::Deployment& deployment);

// The ReplicaSet that the LastGoodRevision condition names, if there is one.
std::string_view LastGoodOf(const apps::Deployment& deployment);
std::string_view PreviousGoodOf(const apps::Deployment& deployment);

bool Claims(const apps::Deployment& deployment, const apps::ReplicaSet& replica_set);

std::ostream& operator<<(std::ostream& out, const DeploymentRecord& record);
std::ostream& operator<<(std::ostream& out, const ReplicaSetRecord& record);
std::ostream& operator<<(std::ostream& out, const PodRecord& record);
std::ostream& operator<<(std::ostream& out, const ConfigMapRecord& record);
std::ostream& operator<<(std::ostream& out, const JobRecord& record);
std::ostream& operator<<(std::ostream& out, const NamespaceRecord& record);

}  // namespace deployment_controller::simulation

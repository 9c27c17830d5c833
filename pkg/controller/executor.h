#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "controller/cluster.h"
#include "kube/util/clock.h"
#include "rollout/plan.h"
#include "rollout/snapshot.h"

namespace deployment_controller::controller {

// Empty and zero for an object that does not exist.
struct ObjectState {
  kube::api::ResourceVersion version;
  int64_t generation = 0;
};

// A write that may have been applied, though no reply said so. That includes a conflict: a proxy or
// balancer may resend a request whose reply was lost, and the second try conflicts with the first.
struct Doubt {
  enum class Cause {
    kNoReply,
    kConflict,
    kWatchedConflict,  // The watch will bring the newer object, which settles it without a read.
    kSurprise,         // The reply showed that the object exists, or is gone, unlike our copy.
  };

  std::string name;  // A ReplicaSet's, or empty for the Deployment.
  Cause cause = Cause::kNoReply;
  ObjectState before;  // What the write rested on.

  // Shows what became of the object.
  rollout::Action Read() const;
  ObjectState StateIn(const rollout::Snapshot& snapshot) const;
};

// What the requests of one pass leave for others to act on.
struct Effects {
  // The versions that the caches must reach before the next pass. Empty if there is none.
  kube::api::ResourceVersion deployment_version;
  kube::api::ResourceVersion replica_set_version;
  std::optional<Doubt> doubt;
  std::vector<rollout::Notice> events;
  bool undone = false;
  bool lost_write_landed = false;
};

// Takes the planner's steps, and folds each reply into the pass's own snapshot. kConflict means
// that the snapshot is out of date, whatever showed it.
//
// For one pass, on one thread.
class Executor {
 public:
  Executor(Cluster& cluster, const kube::Clock& clock, rollout::Snapshot& snapshot)
      : cluster_(cluster), clock_(clock), snapshot_(snapshot) {}

  kube::Result<void> Settle(const Doubt& doubt);
  kube::Result<void> Take(const rollout::Action& action);
  kube::Result<void> WriteStatus(const rollout::StatusUpdate& update);

  Effects& effects() { return effects_; }

 private:
  kube::Result<void> Apply(const rollout::ReadDeployment& read);
  kube::Result<void> Apply(const rollout::ReadReplicaSet& read);
  kube::Result<void> Apply(const rollout::CompareTemplates& read);
  kube::Result<void> Apply(const rollout::ListPods& read);
  kube::Result<void> Apply(const rollout::Adopt& write);
  kube::Result<void> Apply(const rollout::Release& write);
  kube::Result<void> Apply(const rollout::Create& write);
  kube::Result<void> Apply(const rollout::Resize& write);
  kube::Result<void> Apply(const rollout::Refresh& write);
  kube::Result<void> Apply(const rollout::RecordTemplates& write);
  kube::Result<void> Apply(const rollout::Delete& write);
  kube::Result<void> Apply(const rollout::RollBack& write);

  kube::Result<void> Patch(const std::string& name, const ReplicaSetPatch& patch);
  kube::Result<void> TellAdmissionFromUpgrade(const std::string& name);
  kube::Result<void> Fold(kube::Result<apps::Deployment> reply);
  void Fold(StoredReplicaSet reply);
  void Drop(const std::string& name);
  void NoteEdit(const apps::ReplicaSet& stored, const apps::TemplateDigest& stood_for);
  void ForgetEdit(const apps::ReplicaSet& replica_set);
  void Scaled(const std::string& name, int32_t from, int32_t to);
  // `name` is a ReplicaSet's, or empty for the Deployment.
  kube::Error WriteFailed(const kube::Error& error, const std::string& name);

  Cluster& cluster_;
  const kube::Clock& clock_;
  rollout::Snapshot& snapshot_;
  Effects effects_;
  std::optional<Doubt> false_conflict_;  // The object turned out not to have changed.
};

}  // namespace deployment_controller::controller

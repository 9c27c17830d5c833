#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "controller/pass/pass.h"
#include "rollout/model/plan.h"
#include "rollout/status/status.h"

namespace deployment_controller::controller {

// Turns the planner's steps into requests, and puts each reply into the pass's snapshot. It also
// tells the barriers of each new version, and notes a write whose outcome is unknown. Whenever a
// reply shows that the snapshot is out of date, the error is kConflict.
//
// Each pass has its own, on one thread.
class Executor {
 public:
  explicit Executor(Pass& pass) : pass_(pass), cluster_(pass.cluster), snapshot_(pass.snapshot) {}

  // Reads the object of the memory's unsettled write, and so clears that.
  kube::Result<void> Settle();
  kube::Result<void> Take(const rollout::Action& action);
  kube::Result<void> PatchStatus(const rollout::StatusUpdate& update);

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
  kube::Result<void> Apply(const rollout::Annotate& write);
  kube::Result<void> Apply(const rollout::Delete& write);
  kube::Result<void> Apply(const rollout::RollBack& write);
  kube::Result<void> Apply(const rollout::ReturnFields& write);
  kube::Result<void> Apply(const rollout::MarkDeployment& write);
  kube::Result<void> Apply(const rollout::ReadTraffic& read);
  kube::Result<void> Apply(const rollout::Steer& write);
  kube::Result<void> Apply(const rollout::CopyConfigMap& write);
  kube::Result<void> Apply(const rollout::OwnCopy& write);
  kube::Result<void> Apply(const rollout::DeleteCopy& write);
  kube::Result<void> Apply(const rollout::StartTest& write);
  kube::Result<void> Apply(const rollout::StopTest& write);

  kube::Result<void> Patch(const std::string& name, const ReplicaSetPatch& patch);
  kube::Result<void> TellAdmissionFromUpgrade(const std::string& name,
                                              const apps::TemplateDigest& earlier);
  kube::Result<void> ConfirmEdit(const std::string& name, const apps::TemplateDigest& earlier);
  kube::Result<void> Store(kube::Result<apps::Deployment> reply);
  void Store(StoredReplicaSet reply);
  kube::Result<void> Store(const kube::Result<std::shared_ptr<const traffic::Position>>& position);
  void CountRead();
  void Drop(const std::string& name);
  void NoteEdit(const apps::ReplicaSet& stored, const apps::TemplateDigest& stood_for);
  void ForgetEdit(const apps::ReplicaSet& replica_set);
  void NoteScaling(const std::string& name, int32_t from, int32_t to);
  void NoteUnsettled(const rollout::ObjectRef& object, UnsettledWrite::Cause cause);
  kube::Error WriteFailed(const kube::Error& error, const rollout::ObjectRef& object);
  rollout::ObjectRef TheDeployment() const;

  Pass& pass_;
  Cluster& cluster_;
  rollout::Snapshot& snapshot_;
  // Settle sets it if the previous pass got a conflict although the object had not changed.
  std::optional<UnsettledWrite> unexplained_conflict_;
};

}  // namespace deployment_controller::controller

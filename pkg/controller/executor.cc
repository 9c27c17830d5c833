#include "controller/executor.h"

#include <algorithm>

#include "rollout/template_identity.h"

namespace deployment_controller::controller {
namespace {

kube::Error GoneIsOutOfDate(kube::Error error) {
  if (error.code == kube::ErrorCode::kNotFound) error.code = kube::ErrorCode::kConflict;
  return error;
}

}  // namespace

rollout::Action Doubt::Read() const {
  if (name.empty()) return rollout::ReadDeployment{};
  return rollout::ReadReplicaSet{name};
}

ObjectState Doubt::StateIn(const rollout::Snapshot& snapshot) const {
  if (name.empty()) return {snapshot.deployment->id.version, snapshot.deployment->generation};
  const apps::ReplicaSet* replica_set = snapshot.Find(name);
  if (replica_set == nullptr) return {};
  return {replica_set->id.version, replica_set->generation};
}

kube::Result<void> Executor::Settle(const Doubt& doubt) {
  if (kube::Result<void> read = Take(doubt.Read()); !read) return read;
  const ObjectState now = doubt.StateIn(snapshot_);
  if (doubt.cause == Doubt::Cause::kNoReply) {
    // Not the version, which anybody's status moves.
    effects_.lost_write_landed = now.generation != doubt.before.generation;
  } else if (doubt.cause != Doubt::Cause::kSurprise && now.version == doubt.before.version) {
    false_conflict_ = doubt;
  }
  return {};
}

kube::Result<void> Executor::Take(const rollout::Action& action) {
  return std::visit([this](const auto& each) { return Apply(each); }, action);
}

kube::Result<void> Executor::WriteStatus(const rollout::StatusUpdate& update) {
  const kube::Result<void> written = Fold(cluster_.PatchStatus(*snapshot_.deployment, update));
  return written ? written : WriteFailed(written.error(), "");
}

kube::Result<void> Executor::Apply(const rollout::ReadDeployment& /*read*/) {
  kube::Result<void> read = Fold(cluster_.GetDeployment(snapshot_.deployment->id));
  snapshot_.facts.deployment_is_live = static_cast<bool>(read);
  return read;
}

kube::Result<void> Executor::Apply(const rollout::ReadReplicaSet& read) {
  kube::Result<StoredReplicaSet> reply =
      cluster_.GetReplicaSet(snapshot_.deployment->id.ns, read.name);
  if (reply) {
    Fold(std::move(*reply));
  } else if (reply.error().code == kube::ErrorCode::kNotFound) {
    Drop(read.name);
  } else {
    return reply.error();
  }
  snapshot_.facts.read_names.insert(read.name);
  return {};
}

kube::Result<void> Executor::Apply(const rollout::CompareTemplates& read) {
  // First, since a Deployment that comes back with another template takes it back.
  snapshot_.facts.templates_compared = true;
  if (kube::Result<void> done = Apply(rollout::ReadDeployment{}); !done) return done;
  return Apply(rollout::ReadReplicaSet{read.name});
}

kube::Result<void> Executor::Apply(const rollout::ListPods& /*read*/) {
  kube::Result<std::vector<apps::Pod>> pods = cluster_.ListPods(*snapshot_.deployment);
  if (!pods) return pods.error();
  snapshot_.pods.clear();
  for (apps::Pod& pod : *pods) {
    const auto owns = [&](const auto& each) { return each->id.uid == pod.owner; };
    if (std::any_of(snapshot_.replica_sets.begin(), snapshot_.replica_sets.end(), owns)) {
      snapshot_.pods.push_back(std::make_shared<const apps::Pod>(std::move(pod)));
    }
  }
  snapshot_.facts.pods_are_live = true;
  return {};
}

kube::Result<void> Executor::Apply(const rollout::Adopt& write) {
  snapshot_.hints.last_resize = clock_.Wall();  // Its last owner may just have resized it.
  return Patch(write.name, {.adopt_by = snapshot_.deployment.get()});
}

kube::Result<void> Executor::Apply(const rollout::Release& write) {
  return Patch(write.name, {.release_by = snapshot_.deployment.get()});
}

kube::Result<void> Executor::Apply(const rollout::Create& write) {
  const apps::NewReplicaSet& wanted = write.replica_set;
  rollout::PassFacts& facts = snapshot_.facts;
  facts.collision_count = write.collision_count;

  const kube::Error disowned{kube::ErrorCode::kInvalid,
                             "admission changes its owner or its labels"};
  if (wanted.name == snapshot_.hints.disowned && snapshot_.Find(wanted.name) != nullptr) {
    return disowned;
  }
  kube::Result<StoredReplicaSet> reply = cluster_.CreateReplicaSet(*snapshot_.deployment, wanted);
  if (!reply && reply.error().code == kube::ErrorCode::kAlreadyExists) {
    facts.taken_names.insert(wanted.name);
    facts.read_names.erase(wanted.name);
    // Should the pass fail before it has looked, the next must not plan without the holder.
    effects_.doubt = {wanted.name, Doubt::Cause::kSurprise};
    return {};
  }
  if (!reply) return WriteFailed(reply.error(), wanted.name);

  facts.created = true;
  NoteEdit(reply->object, snapshot_.deployment->digest);
  const bool claimed = reply->object.owner == snapshot_.deployment->id.uid &&
                       snapshot_.deployment->selector.Matches(reply->object.labels);
  Fold(std::move(*reply));
  Scaled(wanted.name, 0, wanted.size);
  snapshot_.hints.disowned = claimed ? "" : wanted.name;
  return claimed ? kube::Result<void>() : disowned;
}

kube::Result<void> Executor::Apply(const rollout::Resize& write) {
  kube::Result<void> done = Patch(write.name, {.size = write.to, .annotations = write.annotations});
  // Whatever the reply: one that was lost leaves the write applied.
  if (write.to != write.from) {
    snapshot_.hints.last_resize = clock_.Wall();
    snapshot_.facts.pods_are_live = false;
  }
  if (!done) return done;
  const int32_t size = snapshot_.Find(write.name)->size;
  Scaled(write.name, write.from, size);
  if (size == write.to) return {};
  return kube::Error{kube::ErrorCode::kInvalid,
                     "admission set its size to " + std::to_string(size)};
}

kube::Result<void> Executor::Apply(const rollout::Refresh& write) {
  return Patch(write.name,
               {.min_ready_seconds = write.min_ready_seconds, .annotations = write.annotations});
}

kube::Result<void> Executor::Apply(const rollout::RecordTemplates& write) {
  kube::Result<void> done =
      Patch(write.name, {.annotations = write.annotations, .as_status = true});
  if (!done) return done;
  ForgetEdit(*snapshot_.Find(write.name));
  if (write.notice) effects_.events.push_back(*write.notice);
  return {};
}

kube::Result<void> Executor::Apply(const rollout::Delete& write) {
  const kube::Result<void> deleted = cluster_.DeleteReplicaSet(*snapshot_.Find(write.name));
  // Absence is all we wanted, whoever brought it about.
  if (!deleted && deleted.error().code != kube::ErrorCode::kNotFound) {
    return WriteFailed(deleted.error(), write.name);
  }
  Drop(write.name);
  return {};
}

kube::Result<void> Executor::Apply(const rollout::RollBack& write) {
  kube::Result<apps::Deployment> reply = cluster_.RollBack(*snapshot_.deployment, write);
  // It may be the source that is gone, and then no newer Deployment is on its way.
  if (!reply && reply.error().code == kube::ErrorCode::kNotFound && !write.name.empty()) {
    effects_.doubt = {write.name, Doubt::Cause::kSurprise};
  }
  const kube::Result<void> done = Fold(std::move(reply));
  if (!done) return WriteFailed(done.error(), "");
  effects_.events.push_back(write.notice);
  effects_.undone = effects_.undone || write.automatic;
  return {};
}

kube::Result<void> Executor::Patch(const std::string& name, const ReplicaSetPatch& patch) {
  const apps::ReplicaSet& before = *snapshot_.Find(name);
  kube::Result<StoredReplicaSet> reply = cluster_.PatchReplicaSet(before, patch);
  if (!reply) return WriteFailed(GoneIsOutOfDate(reply.error()), name);

  // The write was conditional, so a change of the template can only be admission's answer to it,
  // or the defaults of an upgraded apiserver.
  apps::ReplicaSet& after = reply->object;
  const bool edited = after.digest != before.digest && after.generation > before.generation;
  const bool by_admission = edited && after.digest.outline != before.digest.outline;
  const bool in_doubt = edited && !by_admission && rollout::StandsForTemplate(before, snapshot_);
  if (by_admission) NoteEdit(after, rollout::TemplateBehind(before, snapshot_));

  // What admission strips must not hold up the rollout: this pass goes on as if it had been kept.
  after.annotations.Merge(patch.annotations);
  after.min_ready_seconds = patch.min_ready_seconds.value_or(after.min_ready_seconds);
  Fold(std::move(*reply));
  return in_doubt ? TellAdmissionFromUpgrade(name) : kube::Result<void>();
}

// An upgrade changes the Deployment's template too, though no event says so.
kube::Result<void> Executor::TellAdmissionFromUpgrade(const std::string& name) {
  const std::shared_ptr<const apps::Deployment> known = snapshot_.deployment;
  if (kube::Result<void> read = Apply(rollout::ReadDeployment{}); !read) return read;
  if (snapshot_.deployment->digest == known->digest) NoteEdit(*snapshot_.Find(name), known->digest);
  if (snapshot_.deployment->generation == known->generation) return {};
  return kube::Error{kube::ErrorCode::kConflict, "the Deployment has changed"};
}

kube::Result<void> Executor::Fold(kube::Result<apps::Deployment> reply) {
  if (!reply) return GoneIsOutOfDate(reply.error());
  if (reply->id.uid != snapshot_.deployment->id.uid)
    return kube::Error{kube::ErrorCode::kConflict, "it was replaced"};
  if (reply->digest != snapshot_.deployment->digest) {
    snapshot_.facts.created = false;
    snapshot_.facts.templates_compared = false;
  }
  if (reply->generation != snapshot_.deployment->generation) snapshot_.hints.refusal.reset();
  effects_.deployment_version = std::max(effects_.deployment_version, reply->id.version);
  snapshot_.deployment = std::make_shared<const apps::Deployment>(std::move(*reply));
  return {};
}

void Executor::Fold(StoredReplicaSet reply) {
  const std::string name = reply.object.id.name;
  const kube::api::Uid& us = snapshot_.deployment->id.uid;
  // Only the events of our own ReplicaSets are sure to wake us.
  const apps::ReplicaSet* before = snapshot_.Find(name);
  if (reply.object.owner == us || (before != nullptr && before->owner == us)) {
    effects_.replica_set_version = std::max(effects_.replica_set_version, reply.object.id.version);
  }
  Drop(name);
  snapshot_.facts.stored_templates[name] = std::move(reply.pod_template);
  snapshot_.replica_sets.push_back(
      std::make_shared<const apps::ReplicaSet>(std::move(reply.object)));
}

// The server has just spoken of this ReplicaSet, so nothing about it is left in doubt.
void Executor::Drop(const std::string& name) {
  if (effects_.doubt && effects_.doubt->name == name) effects_.doubt.reset();
  std::erase_if(snapshot_.replica_sets, [&](const auto& each) { return each->id.name == name; });
}

void Executor::NoteEdit(const apps::ReplicaSet& stored, const apps::TemplateDigest& stood_for) {
  ForgetEdit(stored);
  if (stored.digest == stood_for) return;
  snapshot_.hints.unrecorded_edits.push_back({stored.id.uid, stood_for, stored.digest});
}

void Executor::ForgetEdit(const apps::ReplicaSet& replica_set) {
  std::erase_if(snapshot_.hints.unrecorded_edits,
                [&](const auto& edit) { return edit.replica_set == replica_set.id.uid; });
}

void Executor::Scaled(const std::string& name, int32_t from, int32_t to) {
  if (from == to) return;
  if (to > from) snapshot_.facts.grew = true;
  effects_.events.push_back({"ScalingReplicaSet",
                             std::string(to > from ? "Scaled up" : "Scaled down") +
                                 " replica set " + name + " from " + std::to_string(from) + " to " +
                                 std::to_string(to),
                             /*warning=*/false});
}

kube::Error Executor::WriteFailed(const kube::Error& error, const std::string& name) {
  const bool conflict = error.code == kube::ErrorCode::kConflict;
  const bool refused = !conflict && error.http_status >= 400 && error.http_status < 500;
  if (refused || effects_.doubt) return error;

  Doubt doubt{name};
  doubt.before = doubt.StateIn(snapshot_);
  if (conflict) {
    // No newer object explains it, twice over: admission refuses the write under this status.
    if (false_conflict_ && false_conflict_->name == name &&
        false_conflict_->before.version == doubt.before.version) {
      return kube::Error{kube::ErrorCode::kInvalid, error.message, error.http_status};
    }
    const apps::ReplicaSet* written = snapshot_.Find(name);
    const bool watched = name.empty() || (written != nullptr && !written->owner.empty());
    doubt.cause = watched ? Doubt::Cause::kWatchedConflict : Doubt::Cause::kConflict;
  }
  effects_.doubt = std::move(doubt);
  return error;
}

}  // namespace deployment_controller::controller

#include "controller/pass/executor.h"

#include <algorithm>

#include "apps/fence.h"
#include "controller/pass/config_maps.h"
#include "controller/pass/telling.h"
#include "controller/pass/test_jobs.h"
#include "rollout/identity/template_identity.h"
#include "rollout/sizing/pod_list_record.h"
#include "traffic/subject_of.h"

namespace deployment_controller::controller {
namespace {

using Cause = UnsettledWrite::Cause;
using rollout::Kind;

rollout::ObjectRef ReplicaSetRef(const std::string& name) { return {Kind::kReplicaSet, name}; }

}  // namespace

kube::Result<void> Executor::Settle() {
  const UnsettledWrite write = *pass_.memory.unsettled;
  const rollout::Action read = write.object.kind == Kind::kDeployment
                                   ? rollout::Action(rollout::ReadDeployment{})
                                   : rollout::ReadReplicaSet{write.object.name};
  if (const kube::Result<void> done = Take(read); !done) return done.error().Wrap(Describe(read));
  pass_.memory.unsettled.reset();

  const rollout::ObjectVersion now = snapshot_.VersionOf(write.object);
  if (write.cause == Cause::kNoReply) {
    // The resourceVersion would prove nothing, since anybody's status write changes it.
    pass_.attempt.lost_write_landed = now.generation != write.before.generation;
  } else if (write.cause != Cause::kCacheWasWrong && now.version == write.before.version) {
    unexplained_conflict_ = write;
  }
  return {};
}

kube::Result<void> Executor::Take(const rollout::Action& action) {
  kube::Result<void> done = std::visit([this](const auto& each) { return Apply(each); }, action);
  RollOutAgain(pass_);
  return done;
}

kube::Result<void> Executor::PatchStatus(const rollout::StatusUpdate& update) {
  const kube::Result<void> written = Store(cluster_.PatchStatus(*snapshot_.deployment, update));
  return written ? written : WriteFailed(written.error(), TheDeployment());
}

kube::Result<void> Executor::Apply(const rollout::ReadDeployment& /*read*/) {
  CountRead();
  if (snapshot_.facts.deployment_rereads_left > 0) --snapshot_.facts.deployment_rereads_left;
  kube::Result<void> read = Store(cluster_.GetDeployment(snapshot_.deployment->id));
  snapshot_.facts.deployment_is_live = static_cast<bool>(read);
  pass_.ForgetReplacedProgressing();
  return read;
}

kube::Result<void> Executor::Apply(const rollout::ReadReplicaSet& read) {
  CountRead();
  snapshot_.facts.deployment_rereads_left = VersionSkew::kFewRereads;
  kube::Result<StoredReplicaSet> reply =
      cluster_.GetReplicaSet(snapshot_.deployment->id.ns, read.name);
  if (reply) {
    Store(std::move(*reply));
  } else if (reply.error().code == kube::ErrorCode::kNotFound) {
    Drop(read.name);
  } else {
    return reply.error();
  }
  snapshot_.facts.read_names.insert(read.name);
  return {};
}

kube::Result<void> Executor::Apply(const rollout::CompareTemplates& read) {
  // This is set before the read, so that a reply with an edited template clears it again.
  snapshot_.facts.templates_compared = true;
  snapshot_.facts.rereads_left = 2 + pass_.version_skew.Rereads(pass_.clock.Steady());
  snapshot_.facts.compared_with = read.name;
  kube::Result<void> done = Apply(rollout::ReadDeployment{});
  if (done) done = Apply(rollout::ReadReplicaSet{read.name});
  if (!done) snapshot_.facts.templates_compared = false;
  return done;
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
  snapshot_.hints.pod_list = rollout::RecordPodList(snapshot_);
  if (snapshot_.hints.pod_list) snapshot_.pods_version = snapshot_.hints.pod_list->newest;
  return {};
}

kube::Result<void> Executor::Apply(const rollout::Adopt& write) {
  snapshot_.hints.last_resize = pass_.clock.Wall();  // Its previous owner may just have resized it.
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
    // If this pass fails before it has read that ReplicaSet, the next pass must read it first.
    NoteUnsettled(ReplicaSetRef(wanted.name), Cause::kCacheWasWrong);
    return {};
  }
  if (!reply) return WriteFailed(reply.error(), ReplicaSetRef(wanted.name));

  facts.created_current = true;
  NoteEdit(reply->object, snapshot_.deployment->digest);
  const bool claimed = reply->object.owner == snapshot_.deployment->id.uid &&
                       snapshot_.deployment->selector.Matches(reply->object.labels);
  Store(std::move(*reply));
  pass_.events.insert(pass_.events.end(), write.events.begin(), write.events.end());
  NoteScaling(wanted.name, 0, wanted.size);
  snapshot_.hints.disowned = claimed ? "" : wanted.name;
  return claimed ? kube::Result<void>() : disowned;
}

kube::Result<void> Executor::Apply(const rollout::Resize& write) {
  const apps::ReplicaSet before = *snapshot_.Find(write.name);
  kube::Result<void> done = Patch(write.name, {.size = write.to, .annotations = write.annotations});
  // This holds after a failure too, since the write may have been applied without a reply.
  if (write.to != write.from) {
    snapshot_.hints.last_resize = pass_.clock.Wall();
    snapshot_.facts.pods_are_live = false;
  }
  if (!done) return done;
  const apps::ReplicaSet& after = *snapshot_.Find(write.name);
  if (auto& record = snapshot_.hints.pod_list) record = RecordResize(*record, before, after);
  const int32_t size = after.size;
  NoteScaling(write.name, write.from, size);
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
  if (write.event) pass_.events.push_back(*write.event);
  return {};
}

kube::Result<void> Executor::Apply(const rollout::Annotate& write) {
  kube::Result<void> done =
      Patch(write.name,
            {.annotations = write.set, .remove_annotations = write.remove, .as_status = true});
  if (!done) return done;
  pass_.events.insert(pass_.events.end(), write.events.begin(), write.events.end());
  if (write.abort) pass_.report.abort = write.abort;
  return {};
}

kube::Result<void> Executor::Apply(const rollout::Delete& write) {
  const kube::Result<void> deleted = cluster_.DeleteReplicaSet(*snapshot_.Find(write.name));
  // Absence is all we wanted, whoever brought it about.
  if (!deleted && deleted.error().code != kube::ErrorCode::kNotFound) {
    return WriteFailed(deleted.error(), ReplicaSetRef(write.name));
  }
  Drop(write.name);
  return {};
}

kube::Result<void> Executor::Apply(const rollout::RollBack& write) {
  const apps::TemplateDigest before = snapshot_.deployment->digest;
  kube::Result<apps::Deployment> reply = cluster_.RollBack(*snapshot_.deployment, write);
  // What is gone may be the ReplicaSet, and then the watch will bring no newer Deployment.
  if (!reply && reply.error().code == kube::ErrorCode::kNotFound && !write.name.empty()) {
    NoteUnsettled(ReplicaSetRef(write.name), Cause::kCacheWasWrong);
  }
  const kube::Result<void> done = Store(std::move(reply));
  if (!done) return WriteFailed(done.error(), TheDeployment());
  if (write.automatic) {
    if (snapshot_.deployment->digest == before) {
      return kube::Error{kube::ErrorCode::kInvalid, "admission put the failed template back"};
    }
    // The stored timeout is spent, so it gets a digest that no template has. It must count neither
    // against the restored template, nor against the failed one if somebody applies that again.
    snapshot_.hints.progressing_template.emplace();
    snapshot_.hints.progressing_replica_set = {};
    pass_.report.recovery = rollout::OnFailure::kUndo;
  }
  pass_.events.push_back(write.event);
  return {};
}

kube::Result<void> Executor::Apply(const rollout::ReturnFields& /*write*/) {
  snapshot_.facts.fields_returned = true;
  const kube::Result<void> done = Store(cluster_.ReturnFields(*snapshot_.deployment));
  return done ? done : WriteFailed(done.error(), TheDeployment());
}

kube::Result<void> Executor::Apply(const rollout::MarkDeployment& write) {
  kube::Result<void> done =
      PatchStatus({.status = snapshot_.deployment->status, .mark = write.mark});
  if (!done || snapshot_.deployment->annotations.Get(apps::kHeldMark) == write.mark) return done;
  return kube::Error{kube::ErrorCode::kInvalid, "admission undid the change"};
}

kube::Result<void> Executor::Apply(const rollout::CopyConfigMap& write) {
  return WriteCopy(pass_, write);
}

kube::Result<void> Executor::Apply(const rollout::OwnCopy& write) {
  return WriteCopy(pass_, write);
}

kube::Result<void> Executor::Apply(const rollout::DeleteCopy& write) {
  return WriteCopy(pass_, write);
}

kube::Result<void> Executor::Apply(const rollout::StartTest& write) {
  return WriteJob(pass_, write);
}

kube::Result<void> Executor::Apply(const rollout::StopTest& write) {
  return WriteJob(pass_, write);
}

kube::Result<void> Executor::Apply(const rollout::ReadTraffic& /*read*/) {
  if (pass_.steering == nullptr)
    return kube::Error{kube::ErrorCode::kInvalid, "this mode shifts no requests"};
  return Store(pass_.steering->Look(traffic::SubjectOf(pass_.View())));
}

kube::Result<void> Executor::Apply(const rollout::Steer& write) {
  return Store(pass_.steering->Steer(snapshot_.deployment->id.Key(), write.split, pass_.events));
}

kube::Result<void> Executor::Store(
    const kube::Result<std::shared_ptr<const traffic::Position>>& position) {
  if (!position) return position.error();
  snapshot_.facts.router = pass_.position = *position;
  snapshot_.holds_traffic = (*position)->traffic().engaged;
  return {};
}

kube::Result<void> Executor::Patch(const std::string& name, const ReplicaSetPatch& patch) {
  const apps::ReplicaSet& before = *snapshot_.Find(name);
  kube::Result<StoredReplicaSet> reply = cluster_.PatchReplicaSet(before, patch);
  rollout::TemplateMatch& match = snapshot_.hints.match;
  if (!reply) {
    // If the write was applied after all, the new generation must not pass for somebody's edit.
    const bool unknown = MayHaveBeenApplied(reply.error()) && match.replica_set == before.id.uid;
    if (unknown && !patch.as_status) match.unconfirmed_write = true;
    return WriteFailed(NotFoundAsConflict(reply.error()), ReplicaSetRef(name));
  }

  // The write was conditional, so a change of the template can only be admission's answer to it,
  // or the defaults of an upgraded apiserver.
  apps::ReplicaSet& after = reply->object;
  const bool edited = after.digest != before.digest && after.generation > before.generation;
  const bool by_admission = edited && after.digest.outline != before.digest.outline;
  const bool may_be_either =
      edited && !by_admission && rollout::StandsForTemplate(before, snapshot_);
  if (by_admission) NoteEdit(after, rollout::TemplateBehind(before, snapshot_));
  if (match.replica_set == before.id.uid && match.replica_set_generation == before.generation) {
    match.replica_set_generation = after.generation;
  }

  // If admission has stripped these fields, the planner would ask for the same write again and
  // again. So this pass goes on as if they had been stored.
  after.annotations.Merge(patch.annotations);
  for (const std::string_view key : patch.remove_annotations) after.annotations.Erase(key);
  after.min_ready_seconds = patch.min_ready_seconds.value_or(after.min_ready_seconds);
  const apps::TemplateDigest earlier = before.digest;  // Store frees `before`.
  Store(std::move(*reply));
  return may_be_either ? TellAdmissionFromUpgrade(name, earlier) : kube::Result<void>();
}

// An apiserver upgrade changes the Deployment's template too, without any watch event. So if the
// Deployment's template reads as before, the edit was admission's.
kube::Result<void> Executor::TellAdmissionFromUpgrade(const std::string& name,
                                                      const apps::TemplateDigest& earlier) {
  const std::shared_ptr<const apps::Deployment> known = snapshot_.deployment;
  if (kube::Result<void> read = Apply(rollout::ReadDeployment{}); !read) return read;
  const bool looks_edited = snapshot_.deployment->digest == known->digest;
  if (looks_edited) NoteEdit(*snapshot_.Find(name), known->digest);
  if (snapshot_.deployment->generation != known->generation) {
    return kube::Error{kube::ErrorCode::kConflict, "the Deployment has changed"};
  }
  return looks_edited ? ConfirmEdit(name, earlier) : kube::Result<void>();
}

// Apiservers of two versions may have sent the two replies. If any read still brings the earlier
// template, nothing has edited it.
kube::Result<void> Executor::ConfirmEdit(const std::string& name,
                                         const apps::TemplateDigest& earlier) {
  const int64_t generation = snapshot_.Find(name)->generation;
  for (int left = VersionSkew::kFewRereads; left > 0; --left) {
    if (kube::Result<void> read = Apply(rollout::ReadReplicaSet{name}); !read) return read;
    const apps::ReplicaSet* now = snapshot_.Find(name);
    if (now == nullptr || now->generation != generation) {
      return kube::Error{kube::ErrorCode::kConflict, "the ReplicaSet has changed"};
    }
    if (now->digest != earlier) continue;
    ForgetEdit(*now);
    break;
  }
  return {};
}

kube::Result<void> Executor::Store(kube::Result<apps::Deployment> reply) {
  if (!reply) return NotFoundAsConflict(reply.error());
  if (reply->id.uid != snapshot_.deployment->id.uid)
    return kube::Error{kube::ErrorCode::kConflict, "it was replaced"};
  const apps::Deployment& before = snapshot_.Applied();
  const bool edited = reply->generation != before.generation;
  if (!edited && reply->digest != before.digest) pass_.version_skew.Saw(pass_.clock.Steady());
  if (edited && reply->digest != before.digest) {
    snapshot_.facts.created_current = false;
    snapshot_.facts.templates_compared = false;
  }
  if (edited) snapshot_.hints.failed_write.reset();
  pass_.barriers.Require(reply->id.uid, Kind::kDeployment, reply->id.version);
  AdoptDeployment(pass_, std::make_shared<const apps::Deployment>(std::move(*reply)));
  if (edited) {
    LookUpChecks(pass_.checks, snapshot_);
    LookUpTests(pass_);
    LookUpAudience(pass_);
  }
  return {};
}

void Executor::Store(StoredReplicaSet reply) {
  const std::string name = reply.object.id.name;
  const kube::api::Uid& us = snapshot_.deployment->id.uid;
  // We can wait only for our own ReplicaSets, since the events of others may not wake us.
  const apps::ReplicaSet* before = snapshot_.Find(name);
  if (reply.object.owner == us || (before != nullptr && before->owner == us)) {
    pass_.barriers.Require(us, Kind::kReplicaSet, reply.object.id.version);
  }
  if (before != nullptr && before->id.uid == reply.object.id.uid &&
      before->generation == reply.object.generation && before->digest != reply.object.digest) {
    pass_.version_skew.Saw(pass_.clock.Steady());
  }
  Drop(name);
  snapshot_.facts.stored_templates[name] = std::move(reply.pod_template);
  snapshot_.replica_sets.push_back(
      std::make_shared<const apps::ReplicaSet>(std::move(reply.object)));
}

// Call it only when the server has just shown the ReplicaSet's state, which also settles a write.
void Executor::Drop(const std::string& name) {
  auto& unsettled = pass_.memory.unsettled;
  if (unsettled && unsettled->object == ReplicaSetRef(name)) unsettled.reset();
  std::erase_if(snapshot_.replica_sets, [&](const auto& each) { return each->id.name == name; });
}

void Executor::CountRead() {
  snapshot_.facts.rereads_left = std::max(snapshot_.facts.rereads_left - 1, 0);
}

void Executor::NoteEdit(const apps::ReplicaSet& stored, const apps::TemplateDigest& stood_for) {
  ForgetEdit(stored);
  // The record must go on naming the submitted template, which the user may apply again.
  if (stored.digest == stood_for || rollout::IsEditedForm(stood_for, stored)) return;
  snapshot_.hints.unrecorded_edits.push_back({stored.id.uid, stood_for, stored.digest});
}

void Executor::ForgetEdit(const apps::ReplicaSet& replica_set) {
  std::erase_if(snapshot_.hints.unrecorded_edits,
                [&](const auto& edit) { return edit.replica_set == replica_set.id.uid; });
}

void Executor::NoteScaling(const std::string& name, int32_t from, int32_t to) {
  if (from == to) return;
  if (to > from) snapshot_.facts.grew = true;
  pass_.events.push_back({"ScalingReplicaSet",
                          std::string(to > from ? "Scaled up" : "Scaled down") + " replica set " +
                              name + " from " + std::to_string(from) + " to " + std::to_string(to),
                          /*warning=*/false});
}

void Executor::NoteUnsettled(const rollout::ObjectRef& object, Cause cause) {
  pass_.memory.unsettled = std::make_unique<const UnsettledWrite>(
      UnsettledWrite{object, cause, pass_.clock.Steady(), snapshot_.VersionOf(object)});
}

kube::Error Executor::WriteFailed(const kube::Error& error, const rollout::ObjectRef& object) {
  if (!MayHaveBeenApplied(error) || pass_.memory.unsettled) return error;
  if (error.code != kube::ErrorCode::kConflict) {
    NoteUnsettled(object, Cause::kNoReply);
    return error;
  }
  // The write got a 409 twice, though the object had not changed. That is a webhook refusing it,
  // and not a lost race.
  if (unexplained_conflict_ && unexplained_conflict_->object == object &&
      unexplained_conflict_->before.version == snapshot_.VersionOf(object).version) {
    return kube::Error{kube::ErrorCode::kInvalid, error.message, error.http_status};
  }
  const apps::ReplicaSet* written = snapshot_.Find(object.name);
  const bool watched =
      object.kind == Kind::kDeployment || (written != nullptr && !written->owner.empty());
  NoteUnsettled(object, watched ? Cause::kWatchedConflict : Cause::kOtherConflict);
  return error;
}

rollout::ObjectRef Executor::TheDeployment() const {
  return {Kind::kDeployment, snapshot_.deployment->id.name};
}

}  // namespace deployment_controller::controller

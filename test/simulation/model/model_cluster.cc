#include "test/simulation/model/model_cluster.h"

#include "apps/field_manager.h"
#include "rollout/records/annotations.h"

namespace deployment_controller::simulation {
namespace {

using controller::StoredReplicaSet;

constexpr std::string_view kController = "controller";

kube::Error NotFound() { return {kube::ErrorCode::kNotFound, "not found", 404}; }

// The row that a write which is conditional on `id` may change.
template <typename Record>
kube::Result<Record*> Precondition(Table<Record>& table, const kube::api::Identity& id) {
  Record* record = table.Find(id.ns, id.name);
  if (record == nullptr) return NotFound();
  if (record->object.id != id) return kube::Error{kube::ErrorCode::kConflict, "conflict", 409};
  return record;
}

}  // namespace

template <typename Serve>
auto ModelCluster::Request(std::string_view verb, const std::string& name,
                           const std::string* writes_in, const Serve& serve) -> decltype(serve()) {
  Random& random = world_.random;
  const auto fail = [&](kube::Error error) {
    world_.journal.Note(kController, verb, ' ', name, " fails: ", error.message);
    referee_.view().NoteTime();
    return error;
  };
  if (MaybeCrash()) return kube::Error{kube::ErrorCode::kCancelled};
  MaybeDelay();
  if (writes_in != nullptr) {
    if (!may_write_in(*writes_in)) return fail({kube::ErrorCode::kCancelled, "the gate is closed"});
    referee_.yielding().Writing(*writes_in);
  }
  if (verb == faults.refused_verb) return fail({kube::ErrorCode::kForbidden, "forbidden", 403});
  if (random.Percent(faults.refusal)) {
    return fail(random.Percent(60)
                    ? kube::Error{kube::ErrorCode::kForbidden, "forbidden", 403}
                    : kube::Error{kube::ErrorCode::kUnavailable, "connection refused"});
  }
  auto reply = serve();
  MaybeDelay();
  if (random.Percent(faults.resend)) {
    world_.journal.Note(kController, verb, ' ', name, " is sent again");
    reply = serve();
  }
  if (MaybeCrash()) return kube::Error{kube::ErrorCode::kCancelled};
  if (random.Percent(faults.lost_reply))
    return fail({kube::ErrorCode::kTimeout, "the reply is lost"});
  if (!reply) return fail(reply.error());
  referee_.view().NoteTime();
  if constexpr (!std::is_same_v<decltype(reply), kube::Result<void>>) {
    referee_.view().ShowReply(*reply);
  }
  return reply;
}

kube::Result<void> ModelCluster::Send(std::string_view verb, const std::string& name,
                                      const std::function<kube::Result<void>()>& serve) {
  return Request(verb, name, nullptr, serve);
}

void ModelCluster::MaybeDelay() {
  while (world_.random.Percent(faults.delay)) let_others_move_();
}

bool ModelCluster::MaybeCrash() { return crashed = crashed || world_.random.Percent(faults.crash); }

StoredReplicaSet ModelCluster::Reply(const ReplicaSetRecord& record) {
  const Rendering& rendering = Render(record.stored, world_.server.NewerAnswersRequest());
  StoredReplicaSet reply{record.object, rendering.bytes_with_hash};
  reply.object.digest = rendering.digest;
  NoteVersion(rendering.upgraded);
  return reply;
}

apps::Deployment ModelCluster::Reply(const DeploymentRecord& record) {
  const bool newer = world_.server.NewerAnswersRequest();
  apps::Deployment reply = record.object;
  RenderAs(newer, reply);
  NoteVersion(newer);
  return reply;
}

void ModelCluster::NoteVersion(bool newer) {
  if (!world_.server.mixed()) return;
  world_.journal.Note("apiserver", "the ", newer ? "new" : "old", " version answers");
}

kube::Result<apps::Deployment> ModelCluster::GetDeployment(const kube::api::Identity& id) {
  return Request("get", id.name, nullptr, [&]() -> kube::Result<apps::Deployment> {
    const DeploymentRecord* record = world_.server.deployments.Find(id.ns, id.name);
    if (record == nullptr) return NotFound();
    world_.journal.Note(kController, "reads: ", *record);
    return Reply(*record);
  });
}

kube::Result<StoredReplicaSet> ModelCluster::GetReplicaSet(const std::string& ns,
                                                           const std::string& name) {
  auto reply = Request("get", name, nullptr, [&]() -> kube::Result<StoredReplicaSet> {
    const ReplicaSetRecord* record = world_.server.replica_sets.Find(ns, name);
    if (record == nullptr) return NotFound();
    world_.journal.Note(kController, "reads: ", *record);
    return Reply(*record);
  });
  if (!reply && reply.error().code == kube::ErrorCode::kNotFound) referee_.view().ShowGone(name);
  return reply;
}

kube::Result<std::vector<apps::Pod>> ModelCluster::ListPods(const apps::Deployment& deployment) {
  return Request("list the pods of", deployment.id.name, nullptr,
                 [&]() -> kube::Result<std::vector<apps::Pod>> {
                   std::vector<apps::Pod> pods;
                   for (const PodRecord& each : world_.server.pods.rows) {
                     if (each.object.id.ns == deployment.id.ns) pods.push_back(each.object);
                   }
                   world_.journal.Note(kController, "lists ", pods.size(), " pods");
                   referee_.view().NotePodsListed();
                   return pods;
                 });
}

kube::Result<apps::PodEvents> ModelCluster::ListPodEvents(const kube::api::Identity& pod) {
  return apps::PodEvents{pod.uid};
}

kube::Result<StoredReplicaSet> ModelCluster::CreateReplicaSet(const apps::Deployment& owner,
                                                              const apps::NewReplicaSet& wanted) {
  ++other_writes;
  return Request("create", wanted.name, &owner.id.ns, [&]() -> kube::Result<StoredReplicaSet> {
    if (world_.server.replica_sets.Find(owner.id.ns, wanted.name) != nullptr) {
      return kube::Error{kube::ErrorCode::kAlreadyExists, "already exists", 409};
    }
    auto& created = world_.server.CreateReplicaSet(owner, wanted, {kController, "creates"});
    referee_.shop().Created(owner, created);
    referee_.Created(created);
    return Reply(created);
  });
}

kube::Result<StoredReplicaSet> ModelCluster::PatchReplicaSet(
    const apps::ReplicaSet& replica_set, const controller::ReplicaSetPatch& patch) {
  // Once two versions have answered, it is luck whether a pass finds a template's record outdated.
  const bool by_luck =
      world_.server.has_been_mixed() && patch.annotations.Find(rollout::kStoredTemplate);
  ++(by_luck ? lucky_writes : other_writes);
  return Request(
      "patch", replica_set.id.name, &replica_set.id.ns, [&]() -> kube::Result<StoredReplicaSet> {
        const auto found = Precondition(world_.server.replica_sets, replica_set.id);
        if (!found) return found.error();
        apps::ReplicaSet& object = (*found)->object;
        const apps::ReplicaSet before = object;

        if (!patch.as_status) {
          object.size = patch.size.value_or(object.size);
          object.min_ready_seconds = patch.min_ready_seconds.value_or(object.min_ready_seconds);
        }
        if (object != before) ++object.generation;
        object.annotations.Merge(patch.annotations);
        for (const std::string_view key : patch.remove_annotations) object.annotations.Erase(key);
        if (patch.adopt_by != nullptr) object.owner = patch.adopt_by->id.uid;
        if (patch.release_by != nullptr) object.owner = {};
        if (object != before) {
          world_.server.replica_sets.Commit(**found, {kController, "patches"});
          referee_.shop().Patched(**found);
          referee_.tests().Patched(before, object);
          referee_.Patched(before, **found);
        }
        return Reply(**found);
      });
}

kube::Result<void> ModelCluster::DeleteReplicaSet(const apps::ReplicaSet& replica_set) {
  ++other_writes;
  return Request("delete", replica_set.id.name, &replica_set.id.ns, [&]() -> kube::Result<void> {
    const auto found = Precondition(world_.server.replica_sets, replica_set.id);
    if (!found) return found.error();
    referee_.Deleting(**found);
    world_.server.replica_sets.Remove(**found, {kController, "deletes"});
    return {};
  });
}

kube::Result<apps::Deployment> ModelCluster::RollBack(const apps::Deployment& deployment,
                                                      const rollout::RollBack& edit) {
  ++other_writes;
  return Request("roll back to", edit.name, &deployment.id.ns,
                 [&]() -> kube::Result<apps::Deployment> {
                   const ReplicaSetRecord* source =
                       world_.server.replica_sets.Find(deployment.id.ns, edit.name);
                   if (source == nullptr && !edit.name.empty()) return NotFound();
                   const auto found = Precondition(world_.server.deployments, deployment.id);
                   if (!found) return found.error();
                   DeploymentRecord& record = **found;
                   referee_.RollingBack(record, edit);

                   const apps::StringMap annotations_before = record.object.annotations;
                   const Template before = record.meaning;
                   if (source != nullptr) record.meaning = source->stored;
                   record.object.has_borrowed_fields = true;
                   apps::StringMap& annotations = record.object.annotations;
                   for (const std::string& key : edit.remove_annotations) annotations.Erase(key);
                   annotations.Merge(edit.set_annotations);
                   // The apiserver stores nothing for a write that changes nothing.
                   if (record.meaning != before || annotations != annotations_before) {
                     world_.server.CommitSpec(record, {kController, "rolls back"});
                   } else {
                     record.acted_generation = record.object.generation;
                   }
                   return Reply(record);
                 });
}

kube::Result<apps::Deployment> ModelCluster::ReturnFields(const apps::Deployment& deployment) {
  ++other_writes;
  return Request("return the fields of", deployment.id.name, &deployment.id.ns,
                 [&]() -> kube::Result<apps::Deployment> {
                   DeploymentRecord* record = world_.server.deployments.Find(deployment.id.uid);
                   if (record == nullptr) return NotFound();
                   if (std::exchange(record->object.has_borrowed_fields, false)) {
                     world_.server.deployments.Commit(*record, {kController, "returns fields"});
                   }
                   return Reply(*record);
                 });
}

kube::Result<apps::Deployment> ModelCluster::PatchStatus(const apps::Deployment& deployment,
                                                         const rollout::StatusUpdate& update) {
  ++status_writes;
  kube::Result<apps::Deployment> reply = Request(
      "report on", deployment.id.name, &deployment.id.ns, [&]() -> kube::Result<apps::Deployment> {
        const auto found = Precondition(world_.server.deployments, deployment.id);
        if (!found) return found.error();
        apps::Deployment& object = (*found)->object;
        if (object.status.observed_generation != update.status.observed_generation) {
          object.observed_by = apps::kFieldManager;
        }
        object.status = update.status;
        if (update.revision) object.annotations.Set(rollout::kRevision, *update.revision);
        if (update.observed_config)
          object.annotations.Set(rollout::kObservedConfig, *update.observed_config);
        if (update.observed_config == "") object.annotations.Erase(rollout::kObservedConfig);
        world_.server.deployments.Commit(**found, {kController, "reports"});
        referee_.Reported(deployment, **found);
        return Reply(**found);
      });
  if (DeploymentRecord* record = world_.server.deployments.Find(deployment.id.uid)) {
    record->status_write_failed = !reply;
  }
  return reply;
}

}  // namespace deployment_controller::simulation

#include "test/unit/controller/rig.h"

#include "apps/field_manager.h"
#include "rollout/records/annotations.h"
#include "test/support/fixtures/protobuf.h"

namespace deployment_controller::controller {

Rig::Rig(fixtures::Scene initial, Mode mode, bool managed, traffic::NetworkApi* network)
    : scene(std::move(initial)),
      reconciler_(
          WritePolicyOf(mode), {deployments_, replica_sets_, pods_, namespaces_}, queue, *this,
          other,
          {.on_step = [](const auto&, const auto&) {},
           .on_event = [this](const auto&, const auto& event) { events.push_back(event.reason); }},
          clock, {.fence = mode == Mode::kCoexist ? &fence_ : nullptr, .network = network}) {
  if (mode == Mode::kCoexist) {
    bindings_.Update({.id = {"", std::string(apps::kFenceName)}, .refuses = true});
    bindings_.Flush();
    SetFence({.refuses = true, .knows_marks = true});
    SetManaged(managed);
  }
  replica_sets_.Replace({}, {});
  replica_sets_.Flush();
  Sync();
  reconciler_.Start();
}

template <typename T>
void Rig::Publish(kube::cache::ManualInformer<T>& informer, T& object) {
  const kube::cache::Ptr<T> cached = informer.lister().Get(object.id.Key());
  if (cached && *cached == object) return;
  object.id.version = NextVersion();
  informer.Update(object);
  informer.Flush();
}

void Rig::Sync() {
  Publish(deployments_, scene.deployment);
  for (apps::ReplicaSet& each : scene.replica_sets) Publish(replica_sets_, each);
  for (apps::Pod& each : scene.pods) Publish(pods_, each);
}

void Rig::SetManaged(bool managed) {
  apps::Namespace ns{.id = {"", scene.deployment.id.ns}};
  if (managed) ns.labels.Set(apps::kManagedLabel, "true");
  Publish(namespaces_, ns);
}

void Rig::SetFence(const apps::FencePolicy& policy) {
  apps::FencePolicy named = policy;
  named.id = {"", std::string(apps::kFenceName), {}, NextVersion()};
  policies_.Update(named);
  policies_.Flush();
}

void Rig::PublishNeighbour(apps::Deployment neighbour) { Publish(deployments_, neighbour); }

void Rig::RunPass(const std::string& key) {
  last_report = reconciler_.Reconcile(key);
  SetTimers(queue, key, last_report);
  queue.Done(key);
  while (answers_for_events && reconciler_.pod_events().ReadNext(/*wait=*/false)) continue;
}

fixtures::Lines Rig::Drain() {
  while (const std::optional<std::string> key = queue.TryGet()) RunPass(*key);
  return std::exchange(requests_, {});
}

fixtures::Lines Rig::RunOnePass() {
  RunPass(queue.TryGet().value());
  return std::exchange(requests_, {});
}

fixtures::Lines Rig::Run(kube::Duration duration) {
  fixtures::Lines requests;
  for (const kube::SteadyTime end = clock.Steady() + duration; clock.Steady() < end;) {
    Sync();
    for (std::string& request : Drain()) requests.push_back(std::move(request));
    clock.Advance(std::chrono::milliseconds(100));
  }
  return requests;
}

std::string Rig::ReasonOf(std::string_view condition) const {
  const apps::Condition* found = FindCondition(scene.deployment.status.conditions, condition);
  return found != nullptr ? found->reason : "";
}

template <typename Apply>
auto Rig::Serve(const std::string& request, const Apply& apply) -> decltype(apply()) {
  requests_.push_back(request);
  if (on_request) on_request();
  if (!fault || !request.starts_with(fault->request)) return apply();
  if (fault->applied) static_cast<void>(apply());
  return fault->error;
}

apps::ReplicaSet* Rig::Find(const std::string& name) {
  for (apps::ReplicaSet& each : scene.replica_sets) {
    if (each.id.name == name) return &each;
  }
  return nullptr;
}

kube::Result<apps::Deployment> Rig::GetDeployment(const kube::api::Identity& /*id*/) {
  return Serve("get deployment",
               [&]() -> kube::Result<apps::Deployment> { return scene.deployment; });
}

kube::Result<StoredReplicaSet> Rig::GetReplicaSet(const std::string& /*ns*/,
                                                  const std::string& name) {
  return Serve("get replicaset", [&]() -> kube::Result<StoredReplicaSet> {
    if (Find(name) == nullptr) return kube::Error{kube::ErrorCode::kNotFound};
    return StoredReplicaSet{*Find(name), fixtures::PodTemplate(name)};
  });
}

kube::Result<std::vector<apps::Pod>> Rig::ListPods(const apps::Deployment& /*deployment*/) {
  return Serve("list pods", [&]() -> kube::Result<std::vector<apps::Pod>> {
    return std::vector(scene.pods.begin(), scene.pods.end());
  });
}

kube::Result<apps::PodEvents> Rig::ListPodEvents(const kube::api::Identity& pod) {
  return Serve("list events", [&]() -> kube::Result<apps::PodEvents> {
    return apps::PodEvents{pod.uid, pod_events};
  });
}

kube::Result<StoredReplicaSet> Rig::CreateReplicaSet(const apps::Deployment& owner,
                                                     const apps::NewReplicaSet& wanted) {
  return Serve("create", [&]() -> kube::Result<StoredReplicaSet> {
    if (Find(wanted.name) != nullptr) return kube::Error{kube::ErrorCode::kAlreadyExists};
    StoredReplicaSet created = *StoredReplicaSet::Decode(apps::EncodeReplicaSet(owner, wanted));
    created.object.id.uid = kube::api::Uid(wanted.name);
    created.object.id.version = NextVersion();
    scene.replica_sets.push_back(created.object);
    return created;
  });
}

kube::Result<StoredReplicaSet> Rig::PatchReplicaSet(const apps::ReplicaSet& replica_set,
                                                    const ReplicaSetPatch& patch) {
  const std::string request = patch.size ? "scale to " + std::to_string(*patch.size) : "patch";
  return Serve(request, [&]() -> kube::Result<StoredReplicaSet> {
    apps::ReplicaSet& stored = *Find(replica_set.id.name);
    if (stored != replica_set) return kube::Error{kube::ErrorCode::kConflict};
    if (patch.size.value_or(stored.size) != stored.size) ++stored.generation;
    stored.size = patch.size.value_or(stored.size);
    stored.annotations.Merge(patch.annotations);
    for (const std::string_view key : patch.remove_annotations) stored.annotations.Erase(key);
    if (patch.adopt_by != nullptr) stored.owner = patch.adopt_by->id.uid;
    stored.id.version = NextVersion();
    return StoredReplicaSet{stored};
  });
}

kube::Result<void> Rig::DeleteReplicaSet(const apps::ReplicaSet& replica_set) {
  return Serve("delete", [&]() -> kube::Result<void> {
    replica_sets_.Delete(replica_set);
    std::erase(scene.replica_sets, replica_set);
    return {};
  });
}

kube::Result<apps::Deployment> Rig::RollBack(const apps::Deployment& /*deployment*/,
                                             const rollout::RollBack& edit) {
  return Serve("roll back", [&]() -> kube::Result<apps::Deployment> {
    if (admission_pins_template) return scene.deployment;
    scene.ChangeImage(undo_brings_image.empty() ? edit.name : undo_brings_image);
    scene.deployment.has_borrowed_fields = true;
    scene.deployment.id.version = NextVersion();
    return scene.deployment;
  });
}

kube::Result<apps::Deployment> Rig::ReturnFields(const apps::Deployment& /*deployment*/) {
  return Serve("return fields", [&]() -> kube::Result<apps::Deployment> {
    scene.deployment.has_borrowed_fields = false;
    scene.deployment.id.version = NextVersion();
    return scene.deployment;
  });
}

kube::Result<apps::Deployment> Rig::PatchStatus(const apps::Deployment& deployment,
                                                const rollout::StatusUpdate& update) {
  return Serve("status", [&]() -> kube::Result<apps::Deployment> {
    apps::Deployment& stored = scene.deployment;
    if (stored != deployment) return kube::Error{kube::ErrorCode::kConflict};
    if (stored.status.observed_generation != update.status.observed_generation) {
      stored.observed_by = apps::kFieldManager;
    }
    stored.status = update.status;
    if (update.revision) stored.annotations.Set(rollout::kRevision, *update.revision);
    if (update.mark) stored.annotations.Erase(apps::kHeldMark);
    if (update.mark && !update.mark->empty()) stored.annotations.Set(apps::kHeldMark, *update.mark);
    stored.id.version = NextVersion();
    apps::Deployment reply = stored;
    if (!status_reply_template.empty())
      reply.digest = apps::DigestTemplate(status_reply_template).value();
    return reply;
  });
}

}  // namespace deployment_controller::controller

#include "test/simulation/model/model_test_runner.h"

namespace deployment_controller::simulation {

ModelTestRunner::ModelTestRunner(World& world, ModelCluster& cluster, TestRules& rules)
    : watch(world, world.server.jobs), world_(world), cluster_(cluster), rules_(rules) {
  watch.informer.AddEventHandler({.on_add = [this](const auto&) { WakeAll(); },
                                  .on_update = [this](const auto&, const auto&) { WakeAll(); },
                                  .on_delete = [this](const auto&, bool) { WakeAll(); }});
}

void ModelTestRunner::Follow() {
  if (readers_.empty() || watch.stalled) return;
  if (!watch.informer.HasSynced()) {
    watch.Relist();
    WakeAll();
  }
  watch.CatchUp();
}

rollout::TestSources ModelTestRunner::LookUp(const rollout::Snapshot& snapshot,
                                             const std::set<std::string>& cron_jobs) {
  readers_.insert(snapshot.deployment->id.Key());
  if (!watch.informer.HasSynced()) return {};
  rollout::TestSources sources{.blindness = {}};
  for (const std::string& name : cron_jobs) sources.offers[name] = true;
  for (const auto& job : watch.informer.lister().List()) {
    const auto owns = [&](const auto& each) { return each->id.uid == job->owner; };
    if (std::ranges::any_of(snapshot.replica_sets, owns)) sources.jobs.push_back(job);
  }
  return sources;
}

kube::Result<apps::Job> ModelTestRunner::Get(const std::string& ns, const std::string& name) {
  apps::Job reply;
  const kube::Result<void> done = cluster_.Send("get", name, [&]() -> kube::Result<void> {
    const JobRecord* record = world_.server.jobs.Find(ns, name);
    if (record == nullptr) return kube::Error{kube::ErrorCode::kNotFound, "not found", 404};
    reply = record->object;
    return {};
  });
  if (!done) return done.error();
  return reply;
}

kube::Result<apps::Job> ModelTestRunner::Create(const apps::NewJob& wanted) {
  ++cluster_.other_writes;
  JobRecord job{{.id = {wanted.replica_set.ns, wanted.name}, .owner = wanted.replica_set.uid}};
  const kube::Result<void> done = cluster_.Send("create", wanted.name, [&]() -> kube::Result<void> {
    if (world_.server.jobs.Find(job.object.id.ns, wanted.name) != nullptr)
      return kube::Error{kube::ErrorCode::kAlreadyExists, "already exists", 409};
    if (const ReplicaSetRecord* owner = world_.server.replica_sets.Find(job.object.owner))
      job.place = StoredPlaceOf(owner->object);
    const JobRecord& created = world_.server.jobs.Add(job, {"controller", "creates"});
    rules_.Created(created);
    job = created;
    return {};
  });
  if (!done) return done.error();
  return job.object;
}

kube::Result<void> ModelTestRunner::Delete(const apps::Job& job) {
  ++cluster_.other_writes;
  return cluster_.Send("delete", job.id.name, [&]() -> kube::Result<void> {
    JobRecord* record = world_.server.jobs.Find(job.id.uid);
    if (record == nullptr) return kube::Error{kube::ErrorCode::kNotFound, "not found", 404};
    world_.server.jobs.Remove(*record, {"controller", "deletes"});
    return {};
  });
}

void ModelTestRunner::WakeAll() {
  for (const std::string& key : readers_) wake_(key);
}

}  // namespace deployment_controller::simulation

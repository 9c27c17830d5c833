#include "test/simulation/model/user.h"

#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/records/policy.h"
#include "test/simulation/model/kubelets.h"
#include "test/simulation/model/release_manager.h"
#include "test/simulation/model/workloads.h"

namespace deployment_controller::simulation {
namespace {

constexpr std::string_view kUser = "user";
constexpr const char* kDeploymentName = "web";

void ChooseReplicas(Random& random, apps::Deployment& spec) {
  spec.replicas = random.OneOf({0, 1, 1, 2, 2, 2, 3, 3, 5});
}

void ChooseStrategy(World& world, apps::Deployment& spec) {
  Random& random = world.random;
  using Amount = apps::CountOrPercent;
  spec.recreate = random.Percent(world.has_plans ? 12 : 30);
  spec.max_surge = random.OneOf<Amount>({{0}, {1}, {2}, {25, true}, {100, true}});
  // A route needs surge, and a preview needs all of it.
  if (world.has_routes && random.Percent(50))
    spec.max_surge = random.OneOf<Amount>({{1}, {100, true}});
  spec.max_unavailable = random.OneOf<Amount>({{0}, {1}, {25, true}, {50, true}});
}

void ChooseLimits(Random& random, apps::Deployment& spec) {
  spec.history_limit = random.OneOf<std::optional<int32_t>>({std::nullopt, 0, 1, 10});
  spec.deadline = std::chrono::seconds(random.OneOf({2, 2, 600}));
  if (random.Percent(10)) spec.deadline.reset();
  spec.min_ready_seconds = random.Percent(15) ? 1 : 0;
}

void ChoosePolicies(Random& random, apps::Deployment& spec) {
  spec.annotations.Erase(rollout::kOnFailure);
  spec.annotations.Erase(rollout::kPodReplacementPolicy);
  if (random.Percent(45)) {
    spec.annotations.Set(rollout::kOnFailure, random.OneOf({"restore", "undo"}));
  }
  if (random.Percent(25))
    spec.annotations.Set(rollout::kPodReplacementPolicy, "TerminationComplete");
}

DeploymentRecord ChooseDeployment(World& world, const std::string& ns) {
  Random& random = world.random;
  DeploymentRecord record{
      .object = {.id = {ns, kDeploymentName}, .selector = {.match_labels = {{"app", "web"}}}}};
  ChooseReplicas(random, record.object);
  ChooseStrategy(world, record.object);
  ChooseLimits(random, record.object);
  ChoosePolicies(random, record.object);
  if (world.has_plans && random.Percent(75)) {
    record.object.annotations.Set(rollout::kCanaryPlan, ChoosePlan(world));
  }
  ChooseRouteAndChecks(world, record.object);
  return record;
}

void Delete(World& world, DeploymentRecord& deployment) {
  if (world.random.Percent(25)) {
    return world.server.deployments.Remove(deployment, {kUser, "deletes"});
  }
  deployment.object.deleting = true;
  deployment.orphaning = world.random.Percent(75);
  world.server.CommitSpec(deployment,
                          {kUser, deployment.orphaning ? "orphans" : "deletes in the foreground"});
}

// A backup tool brings a ReplicaSet back without its owner.
void CreateOrphan(World& world, const std::string& ns) {
  const apps::Deployment nobody{
      .id = {ns},
      .selector = {.match_labels = {{"app", "web"}}},
      .digest = Render({.image = 3, .debug = true}, world.server.upgraded()).digest};
  const std::string hash = "stray" + std::to_string(world.server.version());
  ReplicaSetRecord& orphan =
      world.server.CreateReplicaSet(nobody, {"web-" + hash, hash}, {kUser, "creates"});
  // Nobody has told the controller what the template was before a webhook edited it.
  orphan.submitted = orphan.stored;
}

}  // namespace

DeploymentRecord* LiveDeployment(World& world, const std::string& ns) {
  DeploymentRecord* deployment = world.server.deployments.Find(ns, kDeploymentName);
  return deployment != nullptr && !deployment->object.deleting ? deployment : nullptr;
}

DeploymentRecord& CreateDeployment(World& world, const std::string& ns) {
  DeploymentRecord record = ChooseDeployment(world, ns);
  record.meaning.image = world.random.OneOf({1, 1, 1, 2, Template::kBrokenImage});
  return world.server.CreateDeployment(std::move(record), {kUser, "creates"});
}

void InheritDeployment(World& world, const std::string& ns) {
  DeploymentRecord record = ChooseDeployment(world, ns);
  if (world.random.Percent(15)) {
    record.meaning.image = world.random.OneOf({Template::kCrashingImage, Template::kEvictedImage});
  }
  FinishAsBuiltIn(world, world.server.CreateDeployment(std::move(record), {kUser, "creates"}));
}

void FinishAsBuiltIn(World& world, DeploymentRecord& record) {
  constexpr std::string_view kBuiltIn = "built-in";
  apps::Deployment& deployment = record.object;
  deployment.annotations.Set(rollout::kRevision, "1");

  apps::NewReplicaSet first{"web-first", "first", deployment.replicas, deployment.annotations};
  first.annotations.Merge({{rollout::kDesiredReplicas, std::to_string(deployment.replicas)},
                           {rollout::kMaxReplicas, std::to_string(CeilingOf(deployment))}});
  const ReplicaSetRecord& created =
      world.server.CreateReplicaSet(deployment, first, {kBuiltIn, "creates"});
  SyncReplicaSets(world);
  for (PodRecord& pod : world.server.pods.rows) {
    if (pod.object.owner == created.object.id.uid) StartPod(world, pod);
  }
  SyncReplicaSets(world);

  const int32_t all = deployment.replicas;
  if (all > 0) record.completed = record.meaning;
  deployment.status = {.observed_generation = 1, .counts = {all, all, all, all}};
  deployment.status.conditions.push_back(
      rollout::MakeCondition(rollout::kAvailable, "True", "MinimumReplicasAvailable",
                             "Deployment has minimum availability.", deployment.created));
  if (deployment.deadline) {
    deployment.status.conditions.push_back(rollout::MakeCondition(
        rollout::kProgressing, "True", rollout::kNewReplicaSetAvailable,
        "ReplicaSet \"web-first\" has successfully progressed.", deployment.created));
  }
  world.server.deployments.Commit(record, {kBuiltIn, "reports"});
}

void EditTemplate(World& world, DeploymentRecord& deployment) {
  Random& random = world.random;
  if (random.Percent(20)) {
    deployment.meaning.debug = !deployment.meaning.debug;
  } else if (world.has_plans && random.Percent(40)) {
    deployment.meaning = {random.OneOf({2, 3})};
  } else {
    deployment.meaning = {random.OneOf({1, 1, 2, 3, Template::kBrokenImage, Template::kBrokenImage,
                                        Template::kCrashingImage, Template::kCrashingImage,
                                        Template::kEvictedImage})};
  }
  if (random.Percent(15)) ChooseReplicas(random, deployment.object);
  if (random.Percent(5)) ChoosePolicies(random, deployment.object);
  deployment.recovery.reset();
  world.server.CommitSpec(deployment, {kUser, "edits the template"});
}

void Autoscale(World& world, DeploymentRecord& deployment, int32_t fewest) {
  int32_t& replicas = deployment.object.replicas;
  replicas =
      replicas > fewest && world.random.Percent(60) ? fewest : fewest + 1 + world.random.Below(3);
  world.server.CommitSpec(deployment, {"autoscaler", "scales"});
}

void MeddleWithReplicaSets(World& world, const std::string& ns) {
  Table<ReplicaSetRecord>& table = world.server.replica_sets;
  ReplicaSetRecord* record = world.random.Among(table.rows);
  if (record == nullptr || world.random.Percent(25)) return CreateOrphan(world, ns);
  if (world.random.Percent(70)) return table.Remove(*record, {kUser, "deletes"});
  record->object.labels.Set("app", "quarantined");
  table.Commit(*record, {kUser, "relabels"});
}

void DeleteKeepingReplicaSets(World& world, DeploymentRecord& deployment) {
  deployment.object.deleting = deployment.orphaning = true;
  world.server.CommitSpec(deployment, {kUser, "orphans"});
}

void ReplaceDeployment(World& world, DeploymentRecord& deployment) {
  DeploymentRecord copy{.object = deployment.object, .meaning = deployment.meaning};
  copy.object.status = {};
  DeleteKeepingReplicaSets(world, deployment);
  while (CollectGarbage(world)) continue;
  world.server.CreateDeployment(std::move(copy), {kUser, "creates"});
}

void EditAnything(World& world, const std::string& ns) {
  DeploymentRecord* deployment = LiveDeployment(world, ns);
  if (deployment == nullptr) {
    while (CollectGarbage(world)) continue;
    CreateDeployment(world, ns);
    return;
  }
  Random& random = world.random;
  apps::Deployment& spec = deployment->object;
  const auto commit = [&](std::string_view verb) {
    world.server.CommitSpec(*deployment, {kUser, verb});
  };

  const int roll = random.Below(100);
  if (roll < (spec.paused ? 30 : 8)) {
    spec.paused = !spec.paused;
    commit(spec.paused ? "pauses" : "resumes");
  } else if (roll < 50) {
    EditTemplate(world, *deployment);
  } else if (roll < 70) {
    ChooseReplicas(random, spec);
    commit("scales");
  } else if (roll < 77) {
    ChooseStrategy(world, spec);
    commit("edits the strategy");
  } else if (roll < 81) {
    ChooseLimits(random, spec);
    deployment->recovery.reset();
    commit("edits the limits");
  } else if (roll < 85) {
    ChoosePolicies(random, spec);
    deployment->recovery.reset();
    commit("edits the policies");
  } else if (roll < 91) {
    spec.annotations.Set(rollout::kRollbackTo, random.OneOf({"0", "0", "1", "2"}));
    commit("asks for a rollback");
  } else if (roll < 96) {
    Delete(world, *deployment);
  } else {
    MeddleWithReplicaSets(world, ns);
  }
}

}  // namespace deployment_controller::simulation

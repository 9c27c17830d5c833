#include "test/simulation/histories/shop_keeper.h"

#include "apps/copy_name.h"
#include "rollout/records/policy.h"
#include "test/simulation/model/config_maps.h"
#include "test/simulation/model/kubelets.h"
#include "test/simulation/model/release_manager.h"

namespace deployment_controller::simulation {
namespace {

constexpr const char* kShop = "shop";
constexpr const char* kShared = "settings";

std::vector<std::string> ManifestOf(const DeploymentRecord& deployment) {
  return {kShared, deployment.object.id.name + "-extras"};
}

}  // namespace

void ShopKeeper::Open(int members, const std::function<std::string()>& plan, bool is_group,
                      bool has_config) {
  world_.is_shop = true;
  SetDefaultPlan(world_, kShop, "none");
  Put(kShared, "blue");
  for (int number = 1; number <= members; ++number) {
    const std::string name = "app" + std::to_string(number);
    DeploymentRecord record{.object = {.id = {kShop, name},
                                       .replicas = random_.OneOf({2, 3}),
                                       .selector = {.match_labels = {{"app", name}}},
                                       .max_surge = {1}}};
    apps::Deployment& spec = record.object;
    spec.history_limit = random_.OneOf({0, 1, 10});
    spec.deadline = std::chrono::seconds(random_.OneOf({20, 600}));
    record.meaning.config_maps = ManifestOf(record);
    if (random_.Percent(60)) Put(record.meaning.config_maps.back(), "blue");
    if (plan) spec.annotations.Set(rollout::kCanaryPlan, plan());
    spec.recreate = !plan && random_.Percent(30);
    if (is_group) spec.annotations.Set(rollout::kGroup, "all");
    if (has_config) spec.annotations.Set(rollout::kConfig, "all");
    if (members < 5 && members > 1 && random_.Percent(50))
      spec.annotations.Set(rollout::kNotify, "chat");
    if (members < 5 && random_.Percent(25))
      spec.annotations.Set(rollout::kOnFailure, random_.OneOf({"restore", "undo"}));
    world_.server.CreateDeployment(std::move(record), {"user", "creates"});
  }
}

void ShopKeeper::Act() {
  DeploymentRecord& deployment = *random_.Among(world_.server.deployments.rows);
  const int roll = random_.Below(100);
  if (random_.Percent(20)) MeddleWithTests();
  if (random_.Percent(10)) world_.sink_is_down = !world_.sink_is_down;
  if (roll < 35) {
    EditConfigMaps(deployment);
  } else if (roll < 45) {
    ReleaseImage(random_.OneOf({1, 2, 3}));
  } else if (roll < 70) {
    EditDeployment(deployment);
  } else if (roll < 85) {
    Command(random_.OneOf({"promote", "promote", "promote", "promote-full", "retry"}));
  } else {
    GiveCommand(world_, deployment,
                random_.OneOf({"promote", "promote", "promote-full", "abort", "abort", "retry"}));
  }
}

void ShopKeeper::EditConfigMaps(DeploymentRecord& deployment) {
  const std::string name =
      apps::StemOf(deployment.meaning.config_maps.at(random_.Percent(70) ? 0 : 1));
  const int roll = random_.Below(100);
  if (roll < 60) {
    Put(name, AnyColour());
  } else if (roll < 72) {
    if (ConfigMapRecord* found = world_.server.config_maps.Find(kShop, name))
      world_.server.config_maps.Remove(*found, {"user", "deletes"});
  } else if (roll < 86) {
    Prune(deployment);
  } else if (roll < 92) {
    Vandalize();
  } else {
    world_.may_read_config_maps = !world_.may_read_config_maps;
    world_.journal.Note("admin", world_.may_read_config_maps ? "binds" : "unbinds",
                        " the role for ConfigMaps");
  }
}

void ShopKeeper::MeddleWithTests() {
  using enum apps::Job::State;
  JobRecord* job = random_.Among(world_.server.jobs.rows);
  const int roll = random_.Below(100);
  if (roll < 60 || job == nullptr) {
    world_.test_result = random_.OneOf({kSucceeded, kFailed, kUnfinished, kUnfinished});
    world_.journal.Note("simulator", "tests now come to state ",
                        static_cast<int>(world_.test_result));
  } else if (roll < 85) {
    world_.server.jobs.Remove(*job, {"user", "deletes"});
  } else {
    // The Job's policy ignores that, so only its counts change.
    world_.server.jobs.Commit(*job, {"job-controller", "replaces the evicted pod of"});
  }
}

void ShopKeeper::EditDeployment(DeploymentRecord& deployment) {
  apps::Deployment& spec = deployment.object;
  const int roll = random_.Below(100);
  if (roll < (spec.paused ? 40 : 8)) {
    spec.paused = !spec.paused;
  } else if (roll < 40) {
    deployment.meaning.image =
        random_.OneOf({1, 2, 3, Template::kCrashingImage, Template::kBrokenImage});
  } else if (roll < 48) {
    deployment.meaning.debug = !deployment.meaning.debug;
  } else if (roll < 65) {
    spec.replicas = random_.OneOf({0, 1, 2, 3, 4});
  } else if (roll < 75) {
    spec.annotations.Set(rollout::kConfig,
                         spec.annotations.Get(rollout::kConfig) == "all" ? "none" : "all");
  } else if (roll < 93) {
    return Undo(deployment);
  } else if (ReplicaSetRecord* doomed = random_.Among(world_.server.replica_sets.rows);
             doomed != nullptr && doomed->object.size == 0 &&
             doomed != LatestRevision(
                           world_, world_.server.deployments.Find(doomed->object.owner)->object)) {
    world_.lost_a_replica_set.insert(kShop);
    return world_.server.replica_sets.Remove(*doomed, {"user", "deletes"});
  }
  Commit(deployment, "edits");
}

// As Kustomize and Helm do with hashed names: a new ConfigMap takes the place of the old one.
void ShopKeeper::Prune(DeploymentRecord& deployment) {
  const std::string colour = AnyColour();
  const std::string name = deployment.object.id.name + '-' + colour;
  Put(name, colour);
  const std::string before = std::exchange(deployment.meaning.config_maps.front(), name);
  Commit(deployment, "names another ConfigMap");
  ConfigMapRecord* old = world_.server.config_maps.Find(kShop, before);
  if (old != nullptr && before != name && before != kShared && !apps::CopyName::Parse(before))
    world_.server.config_maps.Remove(*old, {"user", "prunes"});
}

void ShopKeeper::Vandalize() {
  ConfigMapRecord* victim = random_.Among(world_.server.config_maps.rows);
  if (victim == nullptr || !apps::CopyName::Parse(victim->object.id.name)) return;
  const std::string name = victim->object.id.name;
  world_.vandalized.insert(name);
  world_.server.config_maps.Remove(*victim, {"user", "deletes"});
  if (random_.Percent(30)) Put(name, "green");
}

void ShopKeeper::Undo(DeploymentRecord& deployment) {
  const std::vector<ReplicaSetRecord*> all = world_.server.ClaimedBy(deployment.object);
  if (all.empty()) return;
  const ReplicaSetRecord& source = **random_.Among(all);
  deployment.meaning = source.stored;
  // Until the controller has seen the undo, only that ReplicaSet keeps its copies.
  world_.undone.insert(source.object.copies.begin(), source.object.copies.end());
  Commit(deployment, "undoes");
}

void ShopKeeper::MendEverything() {
  world_.may_read_config_maps = true;
  world_.sink_is_down = false;
  world_.test_result = apps::Job::State::kSucceeded;
  Put(kShared, "white");
  // The model's containers read their ConfigMaps only once.
  for (PodRecord& pod : world_.server.pods.rows) {
    if (pod.Running() && pod.image == Template::kCrashingImage)
      TerminatePod(world_, pod, {"user", "deletes"});
  }
  for (DeploymentRecord& each : world_.server.deployments.rows) {
    each.meaning = {.config_maps = ManifestOf(each)};
    Put(each.meaning.config_maps.back(), "white");
    each.object.paused = false;
    each.object.replicas = std::max(each.object.replicas, 2);
    each.object.annotations.Set(rollout::kConfig, "all");
    each.object.annotations.Erase(rollout::kOnFailure);
    Commit(each, "applies the manifest");
  }
}

void ShopKeeper::ReleaseImage(int image) {
  for (DeploymentRecord& each : world_.server.deployments.rows) {
    each.meaning.image = image;
    Commit(each, "edits the template");
  }
}

void ShopKeeper::Command(std::string_view verb) {
  for (const DeploymentRecord& each : world_.server.deployments.rows)
    GiveCommand(world_, each, verb);
}

void ShopKeeper::Put(const std::string& name, const std::string& colour) {
  PutConfigMap(world_, kShop, name, colour, {"user", "writes"});
}

void ShopKeeper::Commit(DeploymentRecord& deployment, std::string_view verb) {
  world_.server.CommitSpec(deployment, {"user", verb});
  stage_.referee.shop().Edited(deployment);
}

std::string ShopKeeper::AnyColour() {
  return std::string(
      random_.OneOf<std::string_view>({"blue", "red", "red", "green", kCrashingColour}));
}

}  // namespace deployment_controller::simulation

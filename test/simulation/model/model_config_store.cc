#include "test/simulation/model/model_config_store.h"

#include "apps/copy_name.h"
#include "rollout/config/sources.h"
#include "test/simulation/model/config_maps.h"

namespace deployment_controller::simulation {
namespace {

void AddOwners(const std::vector<apps::CopyOwner>& owners, apps::ConfigMap& copy) {
  for (const apps::CopyOwner& each : owners) {
    const auto add = [](auto& list, const auto& owner) {
      if (std::ranges::count(list, owner) == 0) list.push_back(owner);
    };
    each.kind == "Deployment" ? add(copy.deployments, each.uid)
                              : add(copy.other_owners, apps::OwnerMark(each.uid));
  }
}

}  // namespace

ModelConfigStore::ModelConfigStore(World& world, ModelCluster& cluster)
    : watch(world, world.server.config_maps), world_(world), cluster_(cluster) {
  const auto changed = [this](const apps::ConfigMap& each) { WakeReaders(each.id.name); };
  watch.informer.AddEventHandler(
      {.on_add = changed,
       .on_update = [changed](const auto&, const apps::ConfigMap& after) { changed(after); },
       .on_delete = [changed](const apps::ConfigMap& last, bool) { changed(last); }});
}

void ModelConfigStore::Follow() {
  if (interests_.empty() || watch.stalled) return;
  const bool is_refused = !world_.may_read_config_maps;
  if (!has_listed_ || is_refused != is_refused_) {
    has_listed_ = true;
    is_refused_ = is_refused;
    if (!is_refused) watch.Relist();
    for (const auto& [key, names] : interests_) wake_(key);
  }
  if (!is_refused_) watch.CatchUp();
}

rollout::ConfigSources ModelConfigStore::LookUp(const rollout::Snapshot& snapshot) {
  const kube::api::Identity& deployment = snapshot.deployment->id;
  std::set<std::string>& interests = interests_[deployment.Key()] = {};
  if (!has_listed_) return {.blindness = {.is_unknown = true}};
  if (is_refused_) return {.blindness = {.problem = "forbidden"}};
  const kube::cache::Lister<apps::ConfigMap>& lister = watch.informer.lister();
  rollout::ConfigSources sources = rollout::CollectConfigMaps(
      snapshot, [&](const std::string& name) { return lister.Get(deployment.ns, name); },
      /*idle_too=*/true);
  sources.position = lister.position().version;
  for (const auto& each : lister.InNamespace(deployment.ns)) {
    if (std::ranges::count(each->deployments, deployment.uid) == 0) continue;
    sources.owned.push_back(each->id.name);
    sources.looked_up[each->id.name] = each;
  }
  for (const auto& [name, found] : sources.looked_up) interests.insert(name);
  return sources;
}

kube::Result<apps::StoredConfigMap> ModelConfigStore::Get(const std::string& ns,
                                                          const std::string& name) {
  apps::StoredConfigMap reply;
  const kube::Result<void> done = Send("get", name, [&]() -> kube::Result<void> {
    const ConfigMapRecord* record = world_.server.config_maps.Find(ns, name);
    if (record == nullptr) return kube::Error{kube::ErrorCode::kNotFound, "not found", 404};
    reply = StoredFormOf(*record);
    return {};
  });
  if (!done) return done.error();
  return reply;
}

kube::Result<apps::ConfigMap> ModelConfigStore::Copy(const apps::StoredConfigMap& original,
                                                     const std::string& name,
                                                     const std::vector<apps::CopyOwner>& owners) {
  ++cluster_.other_writes;
  ConfigMapRecord copy{{.id = {original.object.id.ns, name}, .content = original.object.content}};
  // The colour is the last field of the data.
  copy.colour =
      original.data.substr(original.data.find("COLOUR") + std::string_view("COLOUR").size() + 2);
  AddOwners(owners, copy.object);
  const kube::Result<void> done = Send("create", name, [&]() -> kube::Result<void> {
    if (world_.server.config_maps.Find(copy.object.id.ns, name) != nullptr)
      return kube::Error{kube::ErrorCode::kAlreadyExists, "already exists", 409};
    copy = world_.server.config_maps.Add(copy, {"controller", "creates"});
    // A revision may name it already, and its pods would start on whatever it has.
    world_.journal.Require(
        copy.object.content == apps::CopyName::Parse(name).value_or(apps::CopyName()).content,
        kOwnContent, copy, " is not what its name stands for");
    return {};
  });
  if (!done) return done.error();
  return copy.object;
}

kube::Result<apps::ConfigMap> ModelConfigStore::ChangeOwners(
    const apps::ConfigMap& copy, const std::vector<apps::CopyOwner>& new_owners,
    const kube::api::Uid& former_owner) {
  ++cluster_.other_writes;
  apps::ConfigMap reply;
  const kube::Result<void> done = Send("patch", copy.id.name, [&]() -> kube::Result<void> {
    const kube::Result<ConfigMapRecord*> row = RowAt(copy.id);
    if (!row) return row.error();
    AddOwners(new_owners, (*row)->object);
    std::erase((*row)->object.deployments, former_owner);
    world_.server.config_maps.Commit(**row, {"controller", "patches"});
    reply = (*row)->object;
    return {};
  });
  if (!done) return done.error();
  return reply;
}

kube::Result<void> ModelConfigStore::Delete(const apps::ConfigMap& copy) {
  ++cluster_.other_writes;
  return Send("delete", copy.id.name, [&]() -> kube::Result<void> {
    const kube::Result<ConfigMapRecord*> row = RowAt(copy.id);
    if (!row) return row.error();
    RemoveCopy(world_, **row, {"controller", "deletes"});
    return {};
  });
}

kube::Result<void> ModelConfigStore::Send(std::string_view verb, const std::string& name,
                                          const std::function<kube::Result<void>()>& serve) {
  return cluster_.Send(verb, name, [&]() -> kube::Result<void> {
    return world_.may_read_config_maps ? serve()
                                       : kube::Error{kube::ErrorCode::kForbidden, "forbidden", 403};
  });
}

kube::Result<ConfigMapRecord*> ModelConfigStore::RowAt(const kube::api::Identity& id) {
  ConfigMapRecord* record = world_.server.config_maps.Find(id.ns, id.name);
  if (record == nullptr) return kube::Error{kube::ErrorCode::kNotFound, "not found", 404};
  if (record->object.id != id) return kube::Error{kube::ErrorCode::kConflict, "conflict", 409};
  return record;
}

void ModelConfigStore::WakeReaders(const std::string& name) {
  for (const auto& [key, names] : interests_) {
    if (names.contains(name)) wake_(key);
  }
}

}  // namespace deployment_controller::simulation

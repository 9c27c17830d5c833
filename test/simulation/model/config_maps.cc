#include "test/simulation/model/config_maps.h"

#include <algorithm>
#include <protozero/pbf_writer.hpp>
#include "apps/copy_name.h"
#include "apps/field_numbers.h"

namespace deployment_controller::simulation {
namespace {

bool Names(const Template& pod_template, const std::string& name) {
  return std::ranges::count(pod_template.config_maps, name) > 0;
}

}  // namespace

apps::StoredConfigMap StoredFormOf(const ConfigMapRecord& record) {
  std::string bytes;
  {
    protozero::pbf_writer message(bytes);
    protozero::pbf_writer(message, apps::proto::Object::kMetadata)
        .add_string(apps::proto::ObjectMeta::kName, record.object.id.name);
    protozero::pbf_writer entry(message, apps::proto::ConfigMap::kData);
    entry.add_string(apps::proto::MapEntry::kKey, "COLOUR");
    entry.add_string(apps::proto::MapEntry::kValue, record.colour);
  }
  apps::StoredConfigMap stored = *apps::StoredConfigMap::Decode(bytes);
  const std::string content = stored.object.content;
  stored.object = record.object;
  stored.object.content = content;
  return stored;
}

void PutConfigMap(World& world, const std::string& ns, const std::string& name,
                  const std::string& colour, const Change& change) {
  Table<ConfigMapRecord>& table = world.server.config_maps;
  ConfigMapRecord* existing = table.Find(ns, name);
  ConfigMapRecord record = existing != nullptr ? *existing : ConfigMapRecord{{.id = {ns, name}}};
  record.colour = colour;
  record.object = StoredFormOf(record).object;
  if (existing != nullptr) return table.Commit(*existing = record, change);
  table.Add(std::move(record), change);
}

std::string ColourOf(World& world, const std::string& ns, const std::string& name) {
  const ConfigMapRecord* found = world.server.config_maps.Find(ns, name);
  return found != nullptr ? found->colour : "";
}

bool ReadConfigMaps(World& world, PodRecord& pod) {
  const ReplicaSetRecord* owner = world.server.replica_sets.Find(pod.object.owner);
  if (pod.has_config || owner == nullptr) return true;
  for (size_t index = 0; index < owner->stored.config_maps.size(); ++index) {
    const std::string& name = owner->stored.config_maps[index];
    const std::string colour = ColourOf(world, pod.object.id.ns, name);
    if (apps::CopyName::Parse(name) && !world.vandalized.contains(name))
      world.journal.Require(colour == owner->colours.at(index), kOwnContent, pod, " finds \"",
                            colour, "\" in ", name);
    if (colour.empty() && index == 0) return false;
    if (colour == kCrashingColour) pod.image = Template::kCrashingImage;
  }
  return pod.has_config = true;
}

bool IsNamed(World& world, const ConfigMapRecord& record) {
  const std::string& name = record.object.id.name;
  return std::ranges::any_of(world.server.replica_sets.rows,
                             [&](const auto& each) { return Names(each.stored, name); }) ||
         std::ranges::any_of(world.server.deployments.rows,
                             [&](const auto& each) { return Names(each.meaning, name); });
}

void RemoveCopy(World& world, ConfigMapRecord& copy, const Change& change) {
  const std::string& name = copy.object.id.name;
  const auto names_it = [&](const ReplicaSetRecord& each) { return Names(each.stored, name); };
  // An undo may have come too late to keep it.
  if (world.undone.contains(name) && std::ranges::none_of(world.server.replica_sets.rows, names_it))
    world.vandalized.insert(name);
  world.journal.Require(!IsNamed(world, copy) || world.vandalized.contains(name), kCopyStays, copy);
  world.server.config_maps.Remove(copy, change);
}

bool CollectConfigMap(World& world) {
  for (ConfigMapRecord& each : world.server.config_maps.rows) {
    const apps::ConfigMap& copy = each.object;
    const auto is_deployment = [&](const kube::api::Uid& uid) {
      return world.server.deployments.Find(uid) != nullptr;
    };
    const auto owns_it = [&](const ReplicaSetRecord& other) {
      return std::ranges::count(copy.other_owners, apps::OwnerMark(other.object.id.uid)) > 0;
    };
    if ((copy.deployments.empty() && copy.other_owners.empty()) ||
        std::ranges::any_of(copy.deployments, is_deployment) ||
        std::ranges::any_of(world.server.replica_sets.rows, owns_it))
      continue;
    RemoveCopy(world, each, {"collector", "deletes"});
    return true;
  }
  return false;
}

}  // namespace deployment_controller::simulation

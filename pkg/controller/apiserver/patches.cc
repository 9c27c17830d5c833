#include "controller/apiserver/patches.h"

#include "apps/fence.h"
#include "apps/json.h"
#include "rollout/records/annotations.h"

namespace deployment_controller::controller {
namespace {

using apps::Dump;
using apps::Json;
using apps::ParseReply;

Json PatchOf(const kube::api::Identity& id) {
  Json patch;
  patch["metadata"]["resourceVersion"] = id.version.text();
  return patch;
}

// Returns the new reference.
Json& AddOwner(const apps::CopyOwner& owner, Json& patch) {
  Json& reference = patch["metadata"]["ownerReferences"].emplace_back();
  reference["apiVersion"] = "apps/v1";
  reference["kind"] = owner.kind;
  reference["name"] = owner.name;
  reference["uid"] = owner.uid.ToString();
  return reference;
}

void RemoveOwner(const kube::api::Uid& owner, Json& patch) {
  Json& reference = patch["metadata"]["ownerReferences"].emplace_back();
  reference["$patch"] = "delete";
  reference["uid"] = owner.ToString();
}

Json JsonOf(const apps::Conditions& conditions) {
  Json list = Json::array();
  for (const apps::Condition& condition : conditions) {
    Json& item = list.emplace_back();
    item["type"] = condition.type;
    item["status"] = condition.status;
    item["reason"] = condition.reason;
    item["message"] = condition.message;
    for (const auto& [key, time] : {std::pair("lastUpdateTime", condition.updated),
                                    std::pair("lastTransitionTime", condition.transitioned)}) {
      if (time != apps::Timestamp()) item[key] = kube::api::FormatTimestamp(time);
    }
  }
  return list;
}

Json Operation(const char* op, const std::string& path, Json value = nullptr) {
  Json operation;
  operation["op"] = op;
  operation["path"] = path;
  if (!value.is_null()) operation["value"] = std::move(value);
  return operation;
}

std::string AnnotationPath(std::string_view key) {
  return (Json::json_pointer("/metadata/annotations") / std::string(key)).to_string();
}

}  // namespace

std::string EncodeReplicaSetPatch(const apps::ReplicaSet& replica_set,
                                  const ReplicaSetPatch& patch) {
  Json json = PatchOf(replica_set.id);
  if (patch.size) json["spec"]["replicas"] = *patch.size;
  if (patch.min_ready_seconds) json["spec"]["minReadySeconds"] = *patch.min_ready_seconds;
  for (const auto& [key, value] : patch.annotations.Entries()) {
    json["metadata"]["annotations"][std::string(key)] = value;
  }
  for (const std::string_view key : patch.remove_annotations) {
    json["metadata"]["annotations"][std::string(key)] = nullptr;
  }
  if (patch.adopt_by != nullptr) {
    Json& owner = AddOwner(
        {apps::Deployment::kResource.kind, patch.adopt_by->id.name, patch.adopt_by->id.uid}, json);
    owner["controller"] = true;
    owner["blockOwnerDeletion"] = true;
  }
  if (patch.release_by != nullptr) RemoveOwner(patch.release_by->id.uid, json);
  return Dump(json);
}

std::string EncodeOwnersPatch(const kube::api::Identity& copy,
                              const std::vector<apps::CopyOwner>& new_owners,
                              const kube::api::Uid& former_owner) {
  Json json = PatchOf(copy);
  for (const apps::CopyOwner& each : new_owners) AddOwner(each, json);
  if (!former_owner.empty()) RemoveOwner(former_owner, json);
  return Dump(json);
}

std::string EncodeStatusPatch(const apps::Deployment& deployment,
                              const rollout::StatusUpdate& update) {
  Json json = PatchOf(deployment.id);
  // The status subresource takes annotations without raising the generation.
  if (update.revision) {
    json["metadata"]["annotations"][std::string(rollout::kRevision)] = *update.revision;
  }
  for (const auto& [key, value] : {std::pair(apps::kHeldMark, update.mark),
                                   std::pair(rollout::kObservedConfig, update.observed_config)}) {
    if (value)
      json["metadata"]["annotations"][std::string(key)] = value->empty() ? Json() : Json(*value);
  }
  const auto put = [&](const char* key, std::optional<int64_t> from, std::optional<int64_t> to) {
    if (from != to) json["status"][key] = to ? Json(*to) : Json();
  };
  const apps::DeploymentStatus& before = deployment.status;
  const apps::DeploymentStatus& after = update.status;
  put("observedGeneration", before.observed_generation, after.observed_generation);
  put("replicas", before.counts.replicas, after.counts.replicas);
  put("updatedReplicas", before.counts.updated, after.counts.updated);
  put("readyReplicas", before.counts.ready, after.counts.ready);
  put("availableReplicas", before.counts.available, after.counts.available);
  put("unavailableReplicas", before.counts.unavailable, after.counts.unavailable);
  put("terminatingReplicas", before.counts.terminating, after.counts.terminating);
  put("collisionCount", before.collision_count, after.collision_count);
  if (before.conditions != after.conditions)
    json["status"]["conditions"] = JsonOf(after.conditions);
  return Dump(json);
}

kube::Result<std::string> EncodeRollBack(const apps::Deployment& deployment,
                                         const rollout::RollBack& edit, std::string_view source) {
  Json operations = Json::array();
  operations.push_back(
      Operation("replace", "/metadata/resourceVersion", deployment.id.version.text()));
  if (!edit.name.empty()) {
    try {
      Json pod_template = ParseReply(source).at("spec").at("template");
      pod_template.at("metadata").at("labels").erase(std::string(apps::kHashLabel));
      operations.push_back(Operation("replace", "/spec/template", pod_template));
    } catch (const Json::exception&) {
      return kube::Error{kube::ErrorCode::kMalformed,
                         "ReplicaSet " + edit.name + " has no readable template"};
    }
  }
  // "remove" fails if a newer version lacks the key, and that conflict would look like a refusal.
  // So each key is added first, which cannot fail.
  for (const std::string& key : edit.remove_annotations) {
    operations.push_back(Operation("add", AnnotationPath(key), ""));
    operations.push_back(Operation("remove", AnnotationPath(key)));
  }
  for (const auto& [key, value] : edit.set_annotations.Entries()) {
    operations.push_back(Operation("add", AnnotationPath(key), value));
  }
  return Dump(operations);
}

}  // namespace deployment_controller::controller

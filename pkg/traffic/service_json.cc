#include "traffic/service_json.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "apps/field_manager.h"
#include "traffic/json_fields.h"
#include "traffic/record_json.h"

namespace deployment_controller::traffic {
namespace {

constexpr std::array<const char*, 10> kSettings = {"type",
                                                   "ports",
                                                   "ipFamilies",
                                                   "ipFamilyPolicy",
                                                   "sessionAffinity",
                                                   "sessionAffinityConfig",
                                                   "internalTrafficPolicy",
                                                   "externalTrafficPolicy",
                                                   "trafficDistribution",
                                                   "publishNotReadyAddresses"};

// A twin has no load balancer and no external address, and gets node ports of its own.
std::string SettingsIn(const Json& spec) {
  Json settings = Json::object();
  for (const char* key : kSettings) {
    if (spec.contains(key)) settings[key] = Member(spec, key);
  }
  const bool has_node_ports =
      Text(spec, "type") == "NodePort" || Text(spec, "type") == "LoadBalancer";
  settings["type"] = has_node_ports ? "NodePort" : "ClusterIP";
  if (!has_node_ports) settings.erase("externalTrafficPolicy");
  Json ports = Items(spec, "ports");
  for (Json& port : ports) {
    if (port.is_object()) port.erase("nodePort");
  }
  settings["ports"] = std::move(ports);
  return apps::Dump(settings);
}

ServicePort PortIn(const Json& port) {
  const int64_t number = Number(port, "port", kHighestPort);
  const int64_t target = Number(port, "targetPort", kHighestPort);
  return {number, Text(port, "targetPort", std::to_string(target != 0 ? target : number)),
          Text(port, "protocol", "TCP")};
}

std::string LastWriteOfPorts(const Json& metadata) {
  std::string last;
  for (const Json& entry : Items(metadata, "managedFields")) {
    if (Text(entry, "manager") != apps::kFieldManager &&
        Member(Member(entry, "fieldsV1"), "f:spec").contains("f:ports"))
      last = std::max(last, Text(entry, "time"));
  }
  return last;
}

Json Retargeted(Json ports, const apps::StringMap& targets) {
  for (Json& port : ports) {
    const std::optional<std::string_view> target = targets.Find(Text(port, "name"));
    if (target && port.is_object()) port["targetPort"] = JsonOfTarget(*target);
  }
  return ports;
}

// A merge patch keeps the keys that it does not name.
Json Replacing(const apps::StringMap& present, const apps::StringMap& wanted) {
  Json patch = JsonOf(wanted);
  for (const auto& [key, value] : present.Entries()) patch.emplace(std::string(key), nullptr);
  return patch;
}

}  // namespace

kube::Result<Service> Service::Decode(std::string_view text) {
  Service service;
  const kube::Result<Json> json = ParseObject(text, service.id);
  if (!json) return json.error();
  const Json& metadata = Member(*json, "metadata");
  const Json& spec = Member(*json, "spec");
  for (const Json& owner : Items(metadata, "ownerReferences")) {
    if (Text(owner, "kind") == "ReplicaSet") service.owner = Text(owner, "name");
  }
  // The selector of an ExternalName Service has no effect.
  if (Text(spec, "type") != "ExternalName") service.selector = StringsOf(Member(spec, "selector"));
  service.labels = StringsOf(Member(metadata, "labels"));
  service.annotations = StringsOf(Member(metadata, "annotations"));
  service.settings = SettingsIn(spec);
  for (const Json& port : Items(spec, "ports")) service.ports[Text(port, "name")] = PortIn(port);
  service.ports_json = apps::Dump(Items(spec, "ports"));
  service.created = Text(metadata, "creationTimestamp");
  service.ports_written = LastWriteOfPorts(metadata);
  service.is_headless = Text(spec, "clusterIP") == "None";
  service.mark = MarkIn(metadata);
  service.records = RecordsIn(metadata);
  if (!service.mark && IsBorrowed(metadata))
    service.other_managers = apps::Dump(ManagersWithoutUs(metadata));
  return service;
}

kube::Result<EndpointSlice> EndpointSlice::Decode(std::string_view text) {
  EndpointSlice slice;
  const kube::Result<Json> json = ParseObject(text, slice.id);
  if (!json) return json.error();
  slice.service = Text(Member(Member(*json, "metadata"), "labels"), "kubernetes.io/service-name");
  for (const Json& endpoint : Items(*json, "endpoints")) {
    // An endpoint that does not say counts as ready.
    slice.pods[Text(Member(endpoint, "targetRef"), "name")] |=
        Member(Member(endpoint, "conditions"), "ready") != false;
  }
  for (const Json& port : Items(*json, "ports")) slice.ports.insert(Text(port, "name"));
  return slice;
}

std::string EncodePatch(const SelectorEdit& edit) {
  const Service& service = *edit.service;
  Json patch = {
      {"metadata", MetadataWithRecord(service.id, service.records, edit.deployment, edit.record)}};
  if (edit.selector != service.selector)
    patch["spec"]["selector"] = Replacing(service.selector, edit.selector);
  if (!edit.targets.empty())
    patch["spec"]["ports"] = Retargeted(ParseWithoutDepths(service.ports_json), edit.targets);
  if (!edit.ChangesSpec() && !service.other_managers.empty())
    patch["metadata"]["managedFields"] = ParseWithoutDepths(service.other_managers);
  return apps::Dump(patch);
}

std::string SettingsWith(const Service& service, const apps::StringMap& targets) {
  if (targets.empty()) return service.settings;
  Json settings = ParseWithoutDepths(service.settings);
  settings["ports"] = Retargeted(Items(settings, "ports"), targets);
  return apps::Dump(settings);
}

std::string EncodeWrite(const TwinWrite& write) {
  const Service& wanted = write.wanted;
  const Service* existing = write.existing.get();
  Json metadata = MetadataOfCopy(wanted.id.name, wanted.mark.value_or(CopyMark()), write.owner,
                                 existing != nullptr ? &existing->id : nullptr);
  for (const std::string& key : write.stale_labels) metadata["labels"][key] = nullptr;
  for (const std::string& key : write.stale_annotations) metadata["annotations"][key] = nullptr;
  metadata["labels"].update(JsonOf(wanted.labels));
  metadata["annotations"].update(JsonOf(wanted.annotations));

  Json spec = ParseWithoutDepths(wanted.settings);
  spec["selector"] =
      Replacing(existing != nullptr ? existing->selector : apps::StringMap(), wanted.selector);
  if (existing != nullptr) {
    for (const char* key : kSettings) spec.emplace(key, nullptr);
  } else if (wanted.is_headless) {
    spec["clusterIP"] = "None";
  }
  return apps::Dump(
      {{"apiVersion", "v1"}, {"kind", "Service"}, {"metadata", metadata}, {"spec", spec}});
}

}  // namespace deployment_controller::traffic

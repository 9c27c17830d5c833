#include "apps/config_references.h"

#include <algorithm>
#include <protozero/pbf_writer.hpp>
#include <span>
#include "apps/copy_name.h"
#include "apps/field_numbers.h"
#include "apps/wire.h"

namespace deployment_controller::apps {
namespace {

// The messages on the way from a template to the name of a ConfigMap.
enum class Part {
  kOther,
  kTemplate,
  kPod,
  kContainer,
  kEnvVar,
  kEnvVarSource,
  kEnvFrom,
  kVolume,
  kVolumeSource,
  kProjected,
  kProjection,
  // These three have a name, and a flag that makes the ConfigMap optional.
  kKeySelector,
  kWholeMap,
  kFiles,
};

struct PartLink {
  Part parent;
  uint32_t field;
  Part child;
};

constexpr PartLink kPartLinks[] = {
    {Part::kTemplate, proto::PodTemplateSpec::kSpec, Part::kPod},
    {Part::kPod, proto::PodSpec::kVolumes, Part::kVolume},
    {Part::kPod, proto::PodSpec::kContainers, Part::kContainer},
    {Part::kPod, proto::PodSpec::kInitContainers, Part::kContainer},
    {Part::kContainer, proto::Container::kEnv, Part::kEnvVar},
    {Part::kContainer, proto::Container::kEnvFrom, Part::kEnvFrom},
    {Part::kEnvVar, proto::EnvVar::kValueFrom, Part::kEnvVarSource},
    {Part::kEnvVarSource, proto::EnvVarSource::kConfigMapKeyRef, Part::kKeySelector},
    {Part::kEnvFrom, proto::EnvFromSource::kConfigMapRef, Part::kWholeMap},
    {Part::kVolume, proto::Volume::kVolumeSource, Part::kVolumeSource},
    {Part::kVolumeSource, proto::VolumeSource::kConfigMap, Part::kFiles},
    {Part::kVolumeSource, proto::VolumeSource::kProjected, Part::kProjected},
    {Part::kProjected, proto::ProjectedVolumeSource::kSources, Part::kProjection},
    {Part::kProjection, proto::VolumeProjection::kConfigMap, Part::kFiles},
};

Part PartIn(Part parent, uint32_t field) {
  for (const PartLink& link : kPartLinks) {
    if (link.parent == parent && link.field == field) return link.child;
  }
  return Part::kOther;
}

ConfigReference ReferenceIn(Part part, std::string_view bytes) {
  using Fields = proto::ConfigMapSource;
  const uint32_t flag = part == Part::kKeySelector ? Fields::kKeyIsOptional
                        : part == Part::kWholeMap  ? Fields::kEnvIsOptional
                                                   : Fields::kFilesAreOptional;
  ConfigReference reference;
  wire::ForEachField(bytes, [&](const wire::Field& field) {
    if (field.number == flag) reference.optional = field.Bool();
    if (field.number == Fields::kLocalObjectReference)
      reference.name = wire::BytesOf(field.Bytes(), proto::LocalObjectReference::kName);
  });
  return reference;
}

void CollectReferences(Part part, std::string_view bytes, std::vector<ConfigReference>& found) {
  if (part >= Part::kKeySelector) return found.push_back(ReferenceIn(part, bytes));
  wire::ForEachField(bytes, [&](const wire::Field& field) {
    if (const Part child = PartIn(part, field.number); child != Part::kOther)
      CollectReferences(child, field.Bytes(), found);
  });
}

std::string ReferenceTo(const std::string& name, std::string_view before) {
  constexpr uint32_t kNumber = proto::ConfigMapSource::kLocalObjectReference;
  std::string local;
  protozero::pbf_writer(local).add_string(proto::LocalObjectReference::kName, name);
  std::string after;
  protozero::pbf_writer(after).add_message(kNumber, local);
  wire::ForEachField(before, [&](const wire::Field& field) {
    if (field.number != kNumber) after += field.raw;
  });
  return after;
}

// It takes the names that it uses off the front of `names`.
std::string Renamed(Part part, std::string_view before, std::span<const std::string>& names) {
  if (part >= Part::kKeySelector) {
    const std::string& name = names.front();
    names = names.subspan(1);
    return ReferenceTo(name, before);
  }
  std::string after;
  wire::ForEachField(before, [&](const wire::Field& field) {
    if (const Part child = PartIn(part, field.number); child != Part::kOther) {
      protozero::pbf_writer(after).add_message(field.number, Renamed(child, field.Bytes(), names));
    } else {
      after += field.raw;
    }
  });
  return after;
}

}  // namespace

std::vector<ConfigReference> ConfigReferencesOf(std::string_view pod_template) {
  std::vector<ConfigReference> found;
  CollectReferences(Part::kTemplate, pod_template, found);
  return found;
}

std::vector<std::string> NamesOf(const std::vector<ConfigReference>& references) {
  std::vector<std::string> names;
  names.reserve(references.size());
  for (const ConfigReference& each : references) names.push_back(each.name);
  return names;
}

std::vector<std::string> CopiesAmong(std::vector<std::string> names) {
  std::erase_if(names, [](const std::string& each) { return !CopyName::Parse(each); });
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::vector<std::string> CopiesNamedBy(std::string_view pod_template) {
  if (!MayNameCopy(pod_template)) return {};
  return CopiesAmong(NamesOf(ConfigReferencesOf(pod_template)));
}

std::string WithConfigMaps(std::string_view pod_template, const std::vector<std::string>& names) {
  std::span<const std::string> left(names);
  return Renamed(Part::kTemplate, pod_template, left);
}

}  // namespace deployment_controller::apps

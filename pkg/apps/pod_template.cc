#include "apps/pod_template.h"

#include <algorithm>
#include <charconv>
#include <protozero/varint.hpp>

#include "apps/config_references.h"
#include "apps/copy_name.h"
#include "apps/field_numbers.h"
#include "apps/meta.h"
#include "apps/object_decoder.h"
#include "apps/quantity.h"
#include "apps/short_sha256.h"

namespace deployment_controller::apps {
namespace {

// The digest ignores the hash label and the spelling of quantities, so it must look inside the
// messages that can contain those. It takes every other message as opaque bytes.
enum class Message {
  kOpaque,
  kTemplate,
  kMetadata,
  kPod,
  kContainer,
  kEphemeralContainer,
  kEnvVar,
  kEnvSource,
  kResourceField,
  kResources,
  kResourceEntry,
  kVolume,
  kVolumeSource,
  kEmptyDir,
  kDownwardApi,
  kDownwardItem,
  kProjected,
  kProjection,
  kEphemeralVolume,
  kClaimTemplate,
  kClaimSpec,
  kQuantity,
};

// Says that a field of the message `parent` holds the message `child`.
struct Link {
  Message parent;
  uint32_t field;
  Message child;
};

constexpr Link kLinks[] = {
    {Message::kTemplate, proto::PodTemplateSpec::kMetadata, Message::kMetadata},
    {Message::kTemplate, proto::PodTemplateSpec::kSpec, Message::kPod},
    {Message::kPod, proto::PodSpec::kVolumes, Message::kVolume},
    {Message::kPod, proto::PodSpec::kContainers, Message::kContainer},
    {Message::kPod, proto::PodSpec::kInitContainers, Message::kContainer},
    {Message::kPod, proto::PodSpec::kOverhead, Message::kResourceEntry},
    {Message::kPod, proto::PodSpec::kEphemeralContainers, Message::kEphemeralContainer},
    {Message::kPod, proto::PodSpec::kResources, Message::kResources},
    {Message::kEphemeralContainer, proto::EphemeralContainer::kEphemeralContainerCommon,
     Message::kContainer},
    {Message::kContainer, proto::Container::kEnv, Message::kEnvVar},
    {Message::kContainer, proto::Container::kResources, Message::kResources},
    {Message::kEnvVar, proto::EnvVar::kValueFrom, Message::kEnvSource},
    {Message::kEnvSource, proto::EnvVarSource::kResourceFieldRef, Message::kResourceField},
    {Message::kResourceField, proto::ResourceFieldSelector::kDivisor, Message::kQuantity},
    {Message::kResources, proto::ResourceRequirements::kLimits, Message::kResourceEntry},
    {Message::kResources, proto::ResourceRequirements::kRequests, Message::kResourceEntry},
    {Message::kResourceEntry, proto::MapEntry::kValue, Message::kQuantity},
    {Message::kVolume, proto::Volume::kVolumeSource, Message::kVolumeSource},
    {Message::kVolumeSource, proto::VolumeSource::kEmptyDir, Message::kEmptyDir},
    {Message::kVolumeSource, proto::VolumeSource::kDownwardApi, Message::kDownwardApi},
    {Message::kVolumeSource, proto::VolumeSource::kProjected, Message::kProjected},
    {Message::kVolumeSource, proto::VolumeSource::kEphemeral, Message::kEphemeralVolume},
    {Message::kEmptyDir, proto::EmptyDirVolumeSource::kSizeLimit, Message::kQuantity},
    {Message::kDownwardApi, proto::DownwardApiVolumeSource::kItems, Message::kDownwardItem},
    {Message::kDownwardItem, proto::DownwardApiVolumeFile::kResourceFieldRef,
     Message::kResourceField},
    {Message::kProjected, proto::ProjectedVolumeSource::kSources, Message::kProjection},
    {Message::kProjection, proto::VolumeProjection::kDownwardApi, Message::kDownwardApi},
    {Message::kEphemeralVolume, proto::EphemeralVolumeSource::kVolumeClaimTemplate,
     Message::kClaimTemplate},
    {Message::kClaimTemplate, proto::PersistentVolumeClaimTemplate::kSpec, Message::kClaimSpec},
    {Message::kClaimSpec, proto::PersistentVolumeClaimSpec::kResources, Message::kResources},
};

Message ChildOf(Message parent, uint32_t field) {
  constexpr size_t kFields = std::ranges::max(kLinks, {}, &Link::field).field + 1;
  static constexpr auto kTable = [] {
    std::array<std::array<Message, kFields>, static_cast<size_t>(Message::kQuantity) + 1> table{};
    for (const Link& link : kLinks) {
      table[static_cast<size_t>(link.parent)][link.field] = link.child;
    }
    return table;
  }();
  return field < kFields ? kTable[static_cast<size_t>(parent)][field] : Message::kOpaque;
}

// The outline holds only fields that users set and the apiserver never defaults. These are labels,
// annotations, and each container's name, image, command, arguments and plain environment
// variables.
bool IsInOutline(Message message, uint32_t field) {
  using proto::Container;
  switch (message) {
    case Message::kMetadata:
      return field == proto::ObjectMeta::kLabels || field == proto::ObjectMeta::kAnnotations;
    case Message::kContainer:
      return field == Container::kName || field == Container::kImage ||
             field == Container::kCommand || field == Container::kArgs;
    case Message::kEnvVar:
      return field == proto::EnvVar::kName || field == proto::EnvVar::kValue;
    default:
      return false;
  }
}

// Rewrites a template so that two templates with the same meaning have the same bytes. The messages
// that it looks inside are written as protobuf groups, because a group needs no length in front.
struct CanonicalForm {
  std::string whole;
  std::string outline;

  void Add(Message message, std::string_view bytes) {
    wire::ForEachField(bytes, [&](const wire::Field& field) {
      const bool label =
          message == Message::kMetadata && field.number == proto::ObjectMeta::kLabels;
      if (label && wire::MapEntryOf(field.Bytes()).first == kHashLabel) return;
      if (IsInOutline(message, field.number)) outline += field.raw;
      if (message == Message::kQuantity && field.number == proto::Quantity::kString) {
        if (const auto quantity = CanonicalQuantity(field.Bytes())) {
          AddGroup(field.number, [&] { whole += *quantity; });
          return;
        }
      }
      if (const Message child = ChildOf(message, field.number); child != Message::kOpaque) {
        AddGroup(field.number, [&] { Add(child, field.Bytes()); });
      } else {
        whole += field.raw;
      }
    });
  }

  template <typename AddContent>
  void AddGroup(uint32_t number, const AddContent& add_content) {
    // A tag is the field's number, followed by three bits for the wire type.
    constexpr uint32_t kStartGroup = 3;
    constexpr uint32_t kEndGroup = 4;
    protozero::write_varint(std::back_inserter(whole), number << 3U | kStartGroup);
    add_content();
    protozero::write_varint(std::back_inserter(whole), number << 3U | kEndGroup);
  }
};

constexpr size_t kDigitsPerWord = 16;

std::optional<TemplateDigest> DigestWithCopies(std::string_view pod_template) {
  const std::vector<std::string> names = NamesOf(ConfigReferencesOf(pod_template));
  const std::optional<TemplateDigest> plain = DigestWithStems(pod_template, names);
  return plain ? std::optional(plain->With(names)) : std::nullopt;
}

}  // namespace

std::string TemplateDigest::ToString() const {
  return ToHex(outline) + ToHex(whole[0]) + ToHex(whole[1]);
}

TemplateDigest TemplateDigest::With(const std::vector<std::string>& words) const {
  std::string joined;
  for (const std::string& word : words) joined.append(word).append("/");
  const std::array<uint64_t, 2> sum = ShortSha256(joined);
  return {outline ^ sum[0], {whole[0] ^ sum[0], whole[1] ^ sum[1]}};
}

std::optional<TemplateDigest> TemplateDigest::Parse(std::string_view text) {
  if (text.size() != 3 * kDigitsPerWord) return std::nullopt;
  std::array<uint64_t, 3> words{};
  for (uint64_t& word : words) {
    const char* end = text.data() + kDigitsPerWord;
    if (std::from_chars(text.data(), end, word, 16).ptr != end) return std::nullopt;
    text.remove_prefix(kDigitsPerWord);
  }
  return TemplateDigest{words[0], {words[1], words[2]}};
}

std::optional<TemplateDigest> DigestTemplate(std::string_view pod_template) {
  try {
    if (!CopiesNamedBy(pod_template).empty()) return DigestWithCopies(pod_template);
    CanonicalForm form;
    form.whole.reserve(pod_template.size() + 128);
    form.Add(Message::kTemplate, pod_template);
    return TemplateDigest{ShortSha256(form.outline)[0], ShortSha256(form.whole)};
  } catch (const wire::Malformed&) {
    return std::nullopt;
  }
}

std::optional<TemplateDigest> DigestWithStems(std::string_view pod_template,
                                              std::vector<std::string> names) {
  for (std::string& name : names) name = StemOf(name);
  return DigestTemplate(WithConfigMaps(pod_template, names));
}

std::string_view TemplateOf(std::string_view object) {
  static_assert(uint32_t{proto::DeploymentSpec::kTemplate} == proto::ReplicaSetSpec::kTemplate);
  try {
    const std::string_view spec = wire::BytesOf(object, proto::Object::kSpec);
    return wire::BytesOf(spec, proto::DeploymentSpec::kTemplate);
  } catch (const wire::Malformed&) {
    return {};
  }
}

std::vector<std::string> ImagesOf(std::string_view pod_template) {
  std::vector<std::string> images;
  try {
    const std::string_view spec = wire::BytesOf(pod_template, proto::PodTemplateSpec::kSpec);
    wire::ForEachField(spec, [&](const wire::Field& field) {
      if (field.number != proto::PodSpec::kContainers) return;
      images.emplace_back(wire::BytesOf(field.Bytes(), proto::Container::kImage));
    });
  } catch (const wire::Malformed&) {
    return {};
  }
  return images;
}

StringMap MetadataOf(std::string_view pod_template) {
  try {
    const std::string_view metadata =
        wire::BytesOf(pod_template, proto::PodTemplateSpec::kMetadata);
    StringMap both = wire::LabelsOf(metadata);
    both.Merge(wire::AnnotationsOf(metadata));
    return both;
  } catch (const wire::Malformed&) {
    return {};
  }
}

}  // namespace deployment_controller::apps

#include "apps/config_map.h"

#include <protozero/pbf_writer.hpp>
#include "apps/copy_name.h"
#include "apps/field_numbers.h"
#include "apps/object_decoder.h"
#include "apps/short_sha256.h"

namespace deployment_controller::apps {
namespace {

bool IsDataField(const wire::Field& field) {
  return field.number == proto::ConfigMap::kData || field.number == proto::ConfigMap::kBinaryData;
}

// `message` is a ConfigMap, or some of its fields. A value that moves between data and binaryData
// has changed, since only the former can be an environment variable.
std::map<std::string, std::string> DigestValues(std::string_view message) {
  std::map<std::string, std::string> digests;
  wire::ForEachField(message, [&](const wire::Field& field) {
    if (!IsDataField(field)) return;
    const auto [key, value] = wire::MapEntryOf(field.Bytes());
    digests[std::string(key)] = std::to_string(field.number) + ToHex(ShortSha256(value)[0]);
  });
  return digests;
}

std::string ContentOf(std::string_view message) {
  std::string lines;
  for (const auto& [key, digest] : DigestValues(message))
    lines.append(key).append("=").append(digest).append("\n");
  return ToHex(ShortSha256(lines)[0]).substr(0, CopyName::kAbsent.size());
}

void TakeConfigMapMetadata(const wire::Object& object, ConfigMap& config_map) {
  const bool is_copy = CopyName::Parse(object.id.name).has_value();
  // The annotations are not gathered, because one of them may be as large as the data.
  wire::ForEachField(object.metadata, [&](const wire::Field& field) {
    if (field.number == proto::ObjectMeta::kAnnotations) {
      const auto [key, value] = wire::MapEntryOf(field.Bytes());
      if (key == kConfigSetting) config_map.opted_out = IsWord(value, "none");
    }
    if (field.number == proto::ObjectMeta::kOwnerReferences && is_copy) {
      const bool is_deployment =
          wire::BytesOf(field.Bytes(), proto::OwnerReference::kKind) == "Deployment";
      const kube::api::Uid uid(wire::BytesOf(field.Bytes(), proto::OwnerReference::kUid));
      if (is_deployment) config_map.deployments.push_back(uid);
      if (!is_deployment) config_map.other_owners.push_back(OwnerMark(uid));
    }
  });
}

}  // namespace

kube::Result<ConfigMap> ConfigMap::Decode(std::string_view bytes) {
  return wire::DecodeObject<ConfigMap>(
      bytes, [](const wire::Object&, ConfigMap&) {},
      [](const wire::Object& object, ConfigMap& config_map) {
        TakeConfigMapMetadata(object, config_map);
        config_map.content = ContentOf(object.bytes);
      });
}

uint32_t OwnerMark(const kube::api::Uid& owner) {
  return static_cast<uint32_t>(std::hash<std::string>()(owner.ToString()));
}

void ConfigMap::TrimForCache() {
  if (!CopyName::Parse(id.name)) id.uid = {};
}

kube::Result<StoredConfigMap> StoredConfigMap::Decode(std::string_view bytes) {
  kube::Result<ConfigMap> decoded = ConfigMap::Decode(bytes);
  if (!decoded) return decoded.error();
  if (decoded->undecodable) {
    return kube::Error{kube::ErrorCode::kMalformed,
                       "ConfigMap " + decoded->id.name + " cannot be decoded"};
  }
  StoredConfigMap stored{*std::move(decoded)};
  wire::ForEachField(bytes, [&](const wire::Field& field) {
    if (IsDataField(field)) stored.data += field.raw;
  });
  return stored;
}

std::map<std::string, std::string> StoredConfigMap::DigestsByKey() const {
  return DigestValues(data);
}

std::string EncodeCopy(const StoredConfigMap& original, const std::string& name,
                       const std::vector<CopyOwner>& owners) {
  std::string metadata;
  protozero::pbf_writer writer(metadata);
  writer.add_string(proto::ObjectMeta::kName, name);
  writer.add_string(proto::ObjectMeta::kNamespace, original.object.id.ns);
  for (const CopyOwner& owner : owners) {
    protozero::pbf_writer reference(writer, proto::ObjectMeta::kOwnerReferences);
    reference.add_string(proto::OwnerReference::kKind, std::string(owner.kind));
    reference.add_string(proto::OwnerReference::kName, owner.name);
    reference.add_string(proto::OwnerReference::kUid, owner.uid.ToString());
    reference.add_string(proto::OwnerReference::kApiVersion, "apps/v1");
  }
  std::string bytes;
  protozero::pbf_writer(bytes).add_message(proto::Object::kMetadata, metadata);
  bytes += original.data;
  protozero::pbf_writer(bytes).add_bool(proto::ConfigMap::kImmutable, true);
  return bytes;
}

}  // namespace deployment_controller::apps

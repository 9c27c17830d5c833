#include "kube/client/internal/envelope.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "kube/client/internal/protobuf_fields.h"

namespace kube::client::internal {
namespace {

std::optional<std::string_view> FindBytesField(std::string_view message, uint32_t number) {
  try {
    protozero::pbf_reader reader(message.data(), message.size());
    if (!reader.next(number, protozero::pbf_wire_type::length_delimited)) return std::nullopt;
    const protozero::data_view bytes = reader.get_view();
    return std::string_view(bytes.data(), bytes.size());
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string WrapInEnvelope(const api::Resource& resource, std::string_view object) {
  std::string api_version(resource.group);
  if (!api_version.empty()) api_version += '/';
  api_version += resource.version;

  std::string bytes(kProtobufMagic);
  protozero::pbf_writer envelope(bytes);
  {
    protozero::pbf_writer type(envelope, EnvelopeField::kTypeMeta);
    type.add_string(TypeMetaField::kApiVersion, api_version);
    type.add_string(TypeMetaField::kKind, resource.kind.data(), resource.kind.size());
  }
  envelope.add_bytes(EnvelopeField::kRaw, object.data(), object.size());
  return bytes;
}

std::optional<std::string_view> OpenEnvelope(std::string_view bytes) {
  if (!bytes.starts_with(kProtobufMagic)) return std::nullopt;
  return FindBytesField(bytes.substr(kProtobufMagic.size()), EnvelopeField::kRaw);
}

std::string_view BytesField(std::string_view message, uint32_t number) {
  return FindBytesField(message, number).value_or(std::string_view());
}

int32_t Int32Field(std::string_view message, uint32_t number) {
  try {
    protozero::pbf_reader reader(message.data(), message.size());
    return reader.next(number, protozero::pbf_wire_type::varint) ? reader.get_int32() : 0;
  } catch (const protozero::exception&) {
    return 0;
  }
}

}  // namespace kube::client::internal

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kube/api/resource.h"

// Kubernetes sends each protobuf object in an envelope: kProtobufMagic, and then a message that
// holds the type and the bytes of the object.
namespace kube::client::internal {

inline constexpr std::string_view kProtobufMagic{"k8s\0", 4};

std::string WrapInEnvelope(const api::Resource& resource, std::string_view object);

std::optional<std::string_view> OpenEnvelope(std::string_view bytes);

// These return the first field with this number. They return an empty view, or 0, if there is no
// such field or if the message is malformed before it.
std::string_view BytesField(std::string_view message, uint32_t number);
int32_t Int32Field(std::string_view message, uint32_t number);

}  // namespace kube::client::internal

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

// The first field with this number. Empty if there is none, or if the message is broken before it.
std::string_view BytesField(std::string_view message, uint32_t number);
int32_t Int32Field(std::string_view message, uint32_t number);

}  // namespace kube::client::internal

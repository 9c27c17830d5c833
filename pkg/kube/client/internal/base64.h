#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kube::client::internal {

std::string EncodeBase64(std::string_view bytes);

// Skips white space.
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace kube::client::internal

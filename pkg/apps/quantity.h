#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace deployment_controller::apps {

// One spelling for each exact value: "1Ki", "1024" and "1.024k" all give "1024e0".
// Empty for text that is no quantity, or is longer than any that the apiserver writes.
std::optional<std::string> CanonicalQuantity(std::string_view text);

}  // namespace deployment_controller::apps

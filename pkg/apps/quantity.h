#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace deployment_controller::apps {

// Gives all spellings of one value the same text: "1Ki", "1024" and "1.024k" all become "1024e0".
// Returns nothing if `text` is not a quantity, or is longer than any that the apiserver writes.
std::optional<std::string> CanonicalQuantity(std::string_view text);

}  // namespace deployment_controller::apps

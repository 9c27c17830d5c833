#pragma once

#include <span>
#include <string>
#include <string_view>

namespace deployment_controller::convert {

// Whether a regular expression of PromQL may tell one of `names` from other names, as web-can.*
// does for web-canary, and .+ does not. In doubt, the answer is yes.
bool MaySingleOut(std::string_view pattern, std::span<const std::string> names);

}  // namespace deployment_controller::convert

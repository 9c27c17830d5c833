#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "convert/node.h"
#include "convert/tree_builder.h"

namespace deployment_controller::convert {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// The documents of a YAML or JSON file, without the empty ones. Throws InputError.
std::vector<Node> ReadDocuments(const std::string& file, const std::string& text, Budget& budget);

}  // namespace deployment_controller::convert

#pragma once

#include <string>

#include "convert/node.h"

namespace deployment_controller::convert {

// One YAML document, without "---". Control characters are escaped.
std::string ToYaml(const Node& document);

}  // namespace deployment_controller::convert

#pragma once

#include <string_view>

namespace kube::cli {

// The form of a namespace's name.
bool IsDnsLabel(std::string_view name);

// The form of a Deployment's or a Lease's name.
bool IsDnsSubdomain(std::string_view name);

}  // namespace kube::cli

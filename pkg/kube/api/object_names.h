#pragma once

#include <string_view>

namespace kube::api {

// Whether `name` is valid for a namespace.
bool IsDnsLabel(std::string_view name);

// Whether `name` is valid for most other objects, such as a Deployment, a Lease or a Node.
bool IsDnsSubdomain(std::string_view name);

}  // namespace kube::api

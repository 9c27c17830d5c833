#pragma once

#include <string_view>

namespace kube::api {

// The form of a namespace's name.
bool IsDnsLabel(std::string_view name);

// The form of most objects' names: a Deployment's, a Lease's, a Node's.
bool IsDnsSubdomain(std::string_view name);

}  // namespace kube::api

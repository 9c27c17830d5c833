#pragma once

#include "kube/io/url.h"

// Only pkg/cli includes this header. Delete it once pkg/cli includes kube/io/url.h.
namespace kube::client::internal {

using io::ParseUrl;

}  // namespace kube::client::internal

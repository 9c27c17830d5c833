#pragma once

#include <string_view>

#include "kube/util/result.h"

namespace kube::client::internal {

// The error that a refusal stands for. `body` may be a Status in either encoding, or any text.
// `http_status` is 0 for a watch's ERROR event, where the Status gives it.
Error DecodeFailure(int http_status, std::string_view body, std::string_view retry_after = {});

}  // namespace kube::client::internal

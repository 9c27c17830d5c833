#pragma once

#include <string_view>

#include "kube/util/result.h"

namespace kube::client::internal {

// The error that a refusal stands for. `body` may be a Status in either encoding, or any text.
// `http_status` is 0 for a watch's ERROR event, where the Status gives it.
// The request's `authorization` is hidden where the body echoes it.
Error DecodeFailure(int http_status, std::string_view body, std::string_view retry_after = {},
                    std::string_view authorization = {});

}  // namespace kube::client::internal

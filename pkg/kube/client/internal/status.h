#pragma once

#include <string_view>

#include "kube/util/result.h"

namespace kube::client::internal {

// Turns a reply that is not a success into an Error. `body` may be a Status in either encoding, or
// any text. For a watch's ERROR event, pass 0 as `http_status`, and the code in the Status is used.
// If the body repeats the request's `authorization`, the message hides it.
Error DecodeFailure(int http_status, std::string_view body, std::string_view retry_after = {},
                    std::string_view authorization = {});

}  // namespace kube::client::internal

#pragma once

#include <stop_token>
#include <string>
#include "commands/connection.h"
#include "dashboard/http.h"

namespace deployment_controller::dashboard {

// Reads one Deployment of the connection's namespace, as `explain` and `history` do. The body is
// the JSON that `Release` in web/types.d.ts describes. With `offers_commands`, it also asks the
// server whether the user may give any.
Response ReadRelease(const commands::Connection& connection, const std::string& name,
                     bool offers_commands, const std::stop_token& stop);

}  // namespace deployment_controller::dashboard

#pragma once

#include <string>
#include "cli/options.h"
#include "commands/connection.h"
#include "kube/util/result.h"
#include "snapshot/survey.h"

namespace deployment_controller::commands {

// What stands in the place of an empty list.
std::string NothingToList(const snapshot::SurveyScope& scope, bool any_deployments);

// `explain -A --watch` and `explain -l … --watch`. It shows the Deployments that need attention,
// and for a while those that have just ceased to. A list has no verdict, so it never succeeds: it
// goes on until a signal or the timeout.
kube::Error WatchList(const Connection& connection, const cli::Options& options);

}  // namespace deployment_controller::commands

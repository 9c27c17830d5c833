#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/flags.h"
#include "kube/util/result.h"

namespace deployment_controller::cli {

// Rewrites the spellings that users of Kubernetes expect and gflags does not know. For example,
// -v4 becomes --v=4, -nshop becomes --namespace=shop, -Aojson becomes two flags, and
// --minloglevel=ERROR becomes --minloglevel=2.
//
// Fails on the mistakes that gflags would accept in silence, such as `--leader-elect false`. Every
// other mistake is left for gflags to report. `arguments` must not contain "--".
kube::Result<std::vector<std::string>> RewriteForGflags(
    std::span<const std::string_view> arguments);

// Every value that the result of RewriteForGflags gives to `flag`, in their order.
std::vector<std::string> ValuesIn(const std::vector<std::string>& rewritten, std::string_view flag);

// The flag that `argument` names, in its long or short form, if its value is the next argument.
std::optional<Flag> FlagAwaitingValue(const std::string& argument);

}  // namespace deployment_controller::cli

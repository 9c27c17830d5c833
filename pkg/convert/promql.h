#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace deployment_controller::convert {

struct QuerySetting {
  // Names that stood for one version, such as that of the canary's Service. After the move, they
  // select other pods or none.
  std::span<const std::string> version_names;
  // The source judged only some of the plan's sizes, whereas a check judges them all.
  bool judged_only_some_steps = false;
  kube::Duration time_to_fail{0};  // How long the source bore bad results before it aborted.
};

struct TranslatedQuery {
  std::string text;
  bool measures_canary = false;     // Otherwise it measures both versions together.
  bool assumes_pod_label = false;   // The source found the canary's pods by another label.
  kube::Duration longest_range{0};  // Such as the 5m of rate(errors[5m]).
};

// Turns a query with marks into one for the checks file that measures the same pods. It fails
// wherever that is in doubt, and the error completes a sentence that ends with "because".
kube::Result<TranslatedQuery> TranslateQuery(std::string_view query, const QuerySetting& setting);

}  // namespace deployment_controller::convert

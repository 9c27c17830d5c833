#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kube/util/result.h"

namespace deployment_controller::convert {

struct QuerySetting {
  // Names that select other pods after the move, or none, such as that of the canary's Service.
  std::vector<std::string> shifting_names;
  // The source judged only some of the plan's sizes, whereas a check judges them all.
  bool for_some_sizes = false;
};

struct TranslatedQuery {
  std::string text;
  bool measures_canary = false;    // Otherwise it measures both versions together.
  bool assumes_pod_label = false;  // The source found the canary's pods by another label.
};

// Turns a query with marks into one for the checks file that measures the same pods. It fails
// wherever that is in doubt, and the error completes a sentence that ends with "because".
kube::Result<TranslatedQuery> TranslateQuery(std::string_view query, const QuerySetting& setting);

}  // namespace deployment_controller::convert

#pragma once

#include <functional>
#include <string>
#include "analysis/prometheus.h"
#include "analysis/query.h"

namespace deployment_controller::analysis {

using AskByText = std::function<Answer(const std::string& query)>;

// A ratio's query `bad` finds no series if there are no errors, but also if it misspells a metric
// or a label. To tell these apart, this asks whether any pod of the subject's namespace has had
// that metric, with those labels at any value, within a week. It returns kNone if so,
// kNoErrorSeries if not, and otherwise why Prometheus has not said.
Lack LookForErrorSeries(const Query& bad, Subject subject, const Arguments& arguments,
                        const AskByText& ask);

}  // namespace deployment_controller::analysis

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/util/result.h"

namespace deployment_controller::convert {

// One side of the range in which a result is good.
struct Bound {
  bool upper = true;
  bool inclusive = true;
  double amount = 0;

  // Such as "< 0.05". A limit of ours excludes its own number, so an inclusive bound moves outward
  // by a billionth. Otherwise "at most 0 restarts" could never pass.
  kube::Result<std::string> LimitText() const;

  bool operator==(const Bound&) const = default;
};

// A finite number in decimal notation.
std::optional<double> ParseNumber(const std::string& text);

// The range that the successCondition and the failureCondition of an Argo metric leave. One of them
// may be empty. An error completes a sentence that ends with "because".
kube::Result<std::vector<Bound>> BoundsOfConditions(const std::string& success,
                                                    const std::string& failure);

}  // namespace deployment_controller::convert

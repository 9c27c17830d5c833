#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/string_map.h"

namespace deployment_controller::apps {

struct Requirement {
  std::string key;
  std::string op;  // In, NotIn, Exists or DoesNotExist. Any other matches nothing.
  std::vector<std::string> values;

  bool operator==(const Requirement&) const = default;
};

struct Selector {
  StringMap match_labels;
  std::vector<Requirement> expressions;

  bool empty() const { return match_labels.empty() && expressions.empty(); }
  bool Matches(const StringMap& labels) const;

  // Whether what the selector asks of the label `key`, if anything, allows this value.
  bool Admits(std::string_view key, std::string_view value) const;

  // As a labelSelector parameter has it. The order of terms and values plays no part.
  std::string ToString() const;

  bool operator==(const Selector&) const = default;
};

}  // namespace deployment_controller::apps

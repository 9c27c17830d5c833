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

  // Whether the label `key` may have this value. The selector's terms for other labels are ignored.
  bool Admits(std::string_view key, std::string_view value) const;

  // Formats the selector for a labelSelector query parameter. Terms and values are sorted, so their
  // order in the selector makes no difference.
  std::string ToString() const;

  bool operator==(const Selector&) const = default;
};

}  // namespace deployment_controller::apps

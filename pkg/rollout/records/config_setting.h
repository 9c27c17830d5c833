#pragma once

#include <set>
#include <string>
#include <string_view>

namespace deployment_controller::rollout {

// The value of the config annotation: the word `all`, or names with commas or line breaks between
// them.
struct ConfigSetting {
  static ConfigSetting Parse(std::string_view text);

  // Whether a revision is to have a copy of this ConfigMap, unless that opts out itself.
  bool Covers(const std::string& name) const;

  bool all = false;
  std::set<std::string> names;
};

}  // namespace deployment_controller::rollout

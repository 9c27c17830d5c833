#pragma once

#include <string>
#include <string_view>

#include "kube/util/result.h"

// The text of the testers annotation, such as "x-canary: yes".
namespace deployment_controller::rollout {

// The header by which a request asks for the canary.
struct TestersHeader {
  std::string name;  // In lower case.
  std::string value;

  std::string ToString() const { return name + ": " + value; }

  bool operator==(const TestersHeader&) const = default;
};

// Spaces around the name and the value make no difference, and nor does the name's letter case.
kube::Result<TestersHeader> ParseTesters(std::string_view text);

}  // namespace deployment_controller::rollout

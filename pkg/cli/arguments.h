#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/flags.h"
#include "kube/util/result.h"

namespace deployment_controller::cli {

struct Assignment {
  Flag flag;
  std::string value;
};

// A command line taken apart, each part in its order.
struct Arguments {
  std::vector<Assignment> assignments;
  std::vector<std::string> words;
  bool help = false;
  bool version = false;
};

// Reads the forms of gflags (-name, --noname) and of kubectl (-v4, -nfoo). gflags' own parser
// refuses the second kind, and ends the process with several lines.
kube::Result<Arguments> SplitArguments(std::span<const std::string_view> arguments);

// Hands the value to gflags.
kube::Result<void> Assign(const Assignment& assignment);

// `invalid value "VALUE" for --FLAG: EXPECTATION`.
kube::Error BadValue(std::string_view flag, std::string_view value, std::string_view expectation);

}  // namespace deployment_controller::cli

#include "preflight/check.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "kube/util/text.h"

namespace deployment_controller::preflight {

bool Runner::Run(const std::vector<Check>& checks) const {
  bool passed = true;
  for (const Check& check : checks) {
    if (stop.stop_requested()) break;
    const bool is_ignored = std::ranges::any_of(ignored, [&](const std::string& name) {
      return absl::EqualsIgnoreCase(name, "all") || absl::EqualsIgnoreCase(name, check.name);
    });
    for (const Finding& finding : check.run()) {
      if (stop.stop_requested() && !finding.despite_interrupt) continue;
      const bool fails = finding.severity == Severity::kError && !is_ignored;
      passed = passed && !fails;
      report(fails ? Severity::kError : Severity::kWarning,
             (fails ? "[ERROR " : "[WARNING ") + check.name +
                 "]: " + kube::Printable(finding.problem) + "; " + kube::Printable(finding.remedy));
    }
  }
  return passed && !stop.stop_requested();
}

}  // namespace deployment_controller::preflight

#include "preflight/check.h"

#include <strings.h>

#include <algorithm>

#include "kube/util/text.h"

namespace deployment_controller::preflight {

bool Runner::Run(const std::vector<Check>& checks) const {
  bool passed = true;
  for (const Check& check : checks) {
    if (stop.stop_requested()) break;
    const bool is_ignored = std::ranges::any_of(ignored, [&](const std::string& name) {
      return strcasecmp(name.c_str(), "all") == 0 ||
             strcasecmp(name.c_str(), check.name.c_str()) == 0;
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

std::string CommaSeparated(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return text;
}

}  // namespace deployment_controller::preflight

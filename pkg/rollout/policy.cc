#include "rollout/policy.h"

#include "kube/util/text.h"
#include "rollout/annotations.h"

namespace deployment_controller::rollout {

Policy PolicyOf(const apps::StringMap& annotations) {
  Policy policy;
  const std::string_view on_failure = annotations.Get(kOnFailure);
  if (on_failure == "restore") policy.on_failure = OnFailure::kRestore;
  if (on_failure == "undo") policy.on_failure = OnFailure::kUndo;
  policy.count_terminating_pods = annotations.Get(kPodReplacementPolicy) == "TerminationComplete";
  return policy;
}

bool WaitsForOldPods(const apps::Deployment& deployment, const Policy& policy) {
  return deployment.recreate || policy.count_terminating_pods;
}

std::vector<Event> PolicyWarnings(const apps::StringMap& annotations) {
  const Policy policy = PolicyOf(annotations);
  std::vector<Event> warnings;
  for (const auto& [key, value] : annotations.Entries()) {
    if (!key.starts_with(kOwnPrefix) || IsOwnRecord(key)) {
      continue;
    }
    std::string valid;
    if (key == kOnFailure) {
      if (policy.on_failure != OnFailure::kNothing) continue;
      valid = "valid values are restore and undo";
    } else if (key == kPodReplacementPolicy) {
      if (policy.count_terminating_pods) continue;
      valid = "the valid value is TerminationComplete";
    } else {
      valid = "valid keys are " + std::string(kOnFailure) + " and " +
              std::string(kPodReplacementPolicy);
    }
    warnings.push_back({"InvalidAnnotation", "Ignoring the annotation " + kube::Printable(key) +
                                                 ": \"" + kube::Printable(value, 100) + "\"; " +
                                                 valid});
  }
  return warnings;
}

}  // namespace deployment_controller::rollout

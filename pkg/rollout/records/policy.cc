#include "rollout/records/policy.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "kube/util/text.h"
#include "rollout/records/annotations.h"

namespace deployment_controller::rollout {
namespace {

bool IsInheritable(std::string_view key) { return key != kRoute && key != kGroup; }

// What is wrong with one annotation, or an empty text. The plan has a Warning of its own.
std::string FaultOf(std::string_view key, const Setting& setting) {
  if (std::ranges::count(kSettings, key) == 0 || (setting.inherited && !IsInheritable(key))) {
    std::string valid;
    for (const std::string_view each : kSettings) {
      if (setting.inherited && !IsInheritable(each)) continue;
      valid.append(valid.empty() ? "valid keys are " : ", ").append(each);
    }
    return valid;
  }
  if (setting.IsNone()) return "";
  if (key == kOnFailure && setting.value != "restore" && setting.value != "undo") {
    return "valid values are restore, undo and none";
  }
  if (key == kPodReplacementPolicy && setting.value != "TerminationComplete") {
    return "valid values are TerminationComplete and none";
  }
  return "";
}

void WarnOfFault(std::string_view key, const Setting& setting, std::vector<Event>& warnings) {
  const std::string fault = FaultOf(key, setting);
  if (fault.empty()) return;
  warnings.push_back({"InvalidAnnotation",
                      std::string("Ignoring the ") + (setting.inherited ? "Namespace's " : "") +
                          "annotation " + kube::Printable(key) + ": \"" +
                          kube::Printable(setting.value, 100) + "\"; " + fault});
}

void WarnOfTemplateKeys(const apps::Deployment& deployment, std::vector<Event>& warnings) {
  // Most templates do not mention us, and so need not be decoded.
  if (deployment.pod_template.find(apps::kOwnPrefix) == std::string::npos) return;
  const apps::StringMap keys =
      apps::MetadataOf(deployment.pod_template).WithPrefix(apps::kOwnPrefix);
  for (const auto& [key, value] : keys.Entries()) {
    warnings.push_back(
        {"InvalidAnnotation", "Ignoring " + kube::Printable(key) +
                                  " on the pod template, where it does nothing. Move it to the "
                                  "Deployment's own metadata.annotations."});
  }
}

}  // namespace

bool Setting::IsNone() const { return apps::IsWord(value, "none"); }

std::optional<Setting> SettingOf(std::string_view key, const apps::Deployment& deployment,
                                 const apps::Namespace* ns) {
  if (const auto own = deployment.annotations.Find(key)) return Setting{*own};
  if (ns == nullptr || !IsInheritable(key)) return std::nullopt;
  if (const auto inherited = ns->annotations.Find(key)) return Setting{*inherited, true};
  return std::nullopt;
}

Policy PolicyOf(const apps::Deployment& deployment, const apps::Namespace* ns) {
  const auto unless_none = [&](std::string_view key) {
    const std::optional<Setting> setting = SettingOf(key, deployment, ns);
    return setting && !setting->IsNone() ? setting : std::nullopt;
  };
  const auto value_of = [&](std::string_view key) {
    return SettingOf(key, deployment, ns).value_or(Setting()).value;
  };
  Policy policy{.count_terminating_pods = value_of(kPodReplacementPolicy) == "TerminationComplete",
                .plan = unless_none(kCanaryPlan),
                .checks = unless_none(kChecks),
                .route = unless_none(kRoute),
                .config = unless_none(kConfig),
                .group = unless_none(kGroup),
                .testers = unless_none(kTesters),
                .notify = unless_none(kNotify)};
  const std::string_view on_failure = value_of(kOnFailure);
  if (on_failure == "restore") policy.on_failure = OnFailure::kRestore;
  if (on_failure == "undo") policy.on_failure = OnFailure::kUndo;
  return policy;
}

std::string GroupOf(const apps::Deployment& deployment) {
  const Setting setting{deployment.annotations.Get(kGroup)};
  if (setting.value.empty() || setting.IsNone()) return "";
  std::string name(setting.value);
  absl::StripAsciiWhitespace(&name);
  return IsGroupName(name) ? name : "";
}

bool IsGroupName(std::string_view name) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  return !name.empty() && name.size() <= 63 && std::ranges::all_of(name, is_allowed) &&
         absl::ascii_isalnum(name.front()) && absl::ascii_isalnum(name.back());
}

bool WaitsForOldPods(const apps::Deployment& deployment, const Policy& policy) {
  return deployment.recreate || policy.count_terminating_pods;
}

std::vector<Event> PolicyWarnings(const apps::Deployment& deployment, const apps::Namespace* ns) {
  std::vector<Event> warnings;
  for (const auto& [key, value] : deployment.annotations.Entries()) {
    if (key.starts_with(apps::kOwnPrefix) && !IsOwnRecord(key)) WarnOfFault(key, {value}, warnings);
  }
  if (ns != nullptr) {
    for (const auto& [key, value] : ns->annotations.Entries()) {
      if (!deployment.annotations.Find(key)) WarnOfFault(key, {value, true}, warnings);
    }
  }
  WarnOfTemplateKeys(deployment, warnings);
  return warnings;
}

}  // namespace deployment_controller::rollout

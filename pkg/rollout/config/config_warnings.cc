#include "rollout/config/config_warnings.h"

#include <algorithm>
#include "apps/copy_name.h"
#include "kube/util/text.h"
#include "rollout/config/copies.h"
#include "rollout/records/config_setting.h"

namespace deployment_controller::rollout {
namespace {

std::string QuotedName(std::string_view name) { return '"' + kube::Printable(name, 300) + '"'; }

// A Namespace's list is meant for many Deployments, so only a Deployment's own must fit.
std::optional<Event> UnusedName(const Rollout& rollout, const std::vector<std::string>& in_spec) {
  const std::optional<Setting>& setting = rollout.policy.config;
  if (!setting || setting->inherited) return std::nullopt;
  const ConfigSetting asked = ConfigSetting::Parse(setting->value);
  const std::string valid = " Valid values are all, none, or names of ConfigMaps with commas.";
  if (!asked.all && asked.names.empty())
    return Event{"InvalidAnnotation",
                 "The annotation " + std::string(kConfig) + " names nothing." + valid};
  for (const std::string& name : asked.names) {
    const auto stands_for_it = [stem = apps::StemOf(name)](const std::string& each) {
      return apps::StemOf(each) == stem;
    };
    if (std::ranges::any_of(in_spec, stands_for_it)) continue;
    return Event{"InvalidAnnotation", "The annotation " + std::string(kConfig) + " names " +
                                          QuotedName(name) +
                                          ", but the pod template uses no such ConfigMap." + valid};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Event> ConfigWarnings(const Rollout& rollout) {
  const Config& config = rollout.snapshot.config;
  if (!config.applied) return {};
  std::vector<Event> warnings;
  const std::vector<std::string> in_spec = apps::NamesOf(config.applied->config_use.References());
  if (auto unused = UnusedName(rollout, in_spec)) warnings.push_back(*std::move(unused));
  if (const std::vector<std::string> copies = apps::CopiesAmong(in_spec); !copies.empty()) {
    warnings.push_back({"ConfigPinned",
                        "The pod template names the copy " + QuotedName(copies.front()) +
                            ", as it does after an undo. Edits of ConfigMap " +
                            QuotedName(apps::StemOf(copies.front())) +
                            " will not reach the Deployment until its manifest is applied again."});
  }
  if (!config.deleted.empty()) {
    warnings.push_back(
        {"ConfigDeleted",
         "ConfigMap " + QuotedName(config.deleted) +
             " does not exist. The present revision stays as it "
             "is, but the next one cannot start without it, unless it is optional."});
  }
  if (config.switch_waits) {
    warnings.push_back(
        {"ConfigSwitchWaits", "Turning " + std::string(kConfig) +
                                  " on or off is a revision. It waits until the present release "
                                  "has completed, or the template changes."});
  }
  for (const std::string& name : LostCopies(rollout)) {
    warnings.push_back(
        {"ConfigCopyLost", "The copy " + QuotedName(name) +
                               " has been deleted or replaced, so pods that start now lack their "
                               "revision's content. It is made again if ConfigMap " +
                               QuotedName(apps::StemOf(name)) + " gets that content back."});
  }
  return warnings;
}

}  // namespace deployment_controller::rollout

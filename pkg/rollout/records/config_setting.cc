#include "rollout/records/config_setting.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include "apps/copy_name.h"
#include "apps/meta.h"

namespace deployment_controller::rollout {
namespace {

// Kubernetes replaces its content when the cluster's certificate changes, and pods must see that.
constexpr std::string_view kRootCertificate = "kube-root-ca.crt";

}  // namespace

ConfigSetting ConfigSetting::Parse(std::string_view text) {
  if (apps::IsWord(text, "all")) return {.all = true};
  // The name of a ConfigMap has neither a space nor a capital letter.
  return {.names = absl::StrSplit(absl::AsciiStrToLower(std::string(text)),
                                  absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())};
}

bool ConfigSetting::Covers(const std::string& name) const {
  return (all || names.contains(name)) && name != kRootCertificate && !apps::CopyName::Parse(name);
}

}  // namespace deployment_controller::rollout

#include "preflight/ignore_list.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "kube/metrics/listener.h"

namespace deployment_controller::preflight {
namespace {

// clang-format off
constexpr const char* kIgnorableNames[] = {
    "all", "IgnoreList",
    // The cluster's.
    "Kubeconfig", "CertificateExpiry", "HTTPProxy", "MetricsPort", "APIServer",
    "KubernetesVersion", "RBAC", "BuiltInController", "Fence", "ChecksFile", "CheckQueries",
    "NotificationsFile", "Leave",
    // The node's.
    "IsPrivilegedUser", "NumCPU", "Mem", "Firewalld", "Leftovers", "Swap", "Kernel", "Cgroups",
    "BridgeNetfilter", "IPForward", "Hostname", "Programs", "ContainerRuntime", "KubeletVersion",
    "ExternalEtcdCertificates", "EtcdVersion", "ImagePull"};
// clang-format on

bool IsIgnorable(const std::string& name) {
  constexpr absl::string_view kPort = "Port-";
  if (absl::StartsWithIgnoreCase(name, kPort)) {
    return kube::metrics::ParsePort(name.substr(kPort.size())).has_value();
  }
  return std::ranges::any_of(
      kIgnorableNames, [&](const char* known) { return absl::EqualsIgnoreCase(name, known); });
}

Findings CheckIgnoredNames(const std::vector<std::string>& ignored) {
  Findings findings;
  for (const std::string& name : ignored) {
    if (IsIgnorable(name)) continue;
    findings.push_back(Warning("no check is named \"" + name + '"',
                               "give --ignore-preflight-errors the name that follows ERROR"));
  }
  return findings;
}

}  // namespace

Check IgnoreListCheck(const std::vector<std::string>& ignored) {
  return {"IgnoreList", [&] { return CheckIgnoredNames(ignored); }};
}

}  // namespace deployment_controller::preflight

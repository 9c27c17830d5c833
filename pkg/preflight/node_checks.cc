#include "preflight/node_checks.h"

#include <algorithm>

#include "preflight/component_checks.h"
#include "preflight/containerd.h"
#include "preflight/ignore_list.h"
#include "preflight/system_checks.h"

namespace deployment_controller::preflight {
namespace {

Findings CheckRoot(const Host& host) {
  if (host.IsRoot()) return {};
  return {Failure("a real node needs root", "run this with sudo")};
}

Findings PullImages(const Host& host, const NodeSettings& settings, const Progress& progress,
                    const std::stop_token& stop) {
  if (settings.images.empty()) return {};
  const Containerd containerd(host, settings.runtime_socket);
  const kube::Result<std::vector<std::string>> present = settings.pull_policy == PullPolicy::kAlways
                                                             ? std::vector<std::string>()
                                                             : containerd.Images();
  if (!present) {
    return {Failure(present.error().Wrap("list images").message, "check that containerd runs")};
  }

  Findings findings;
  for (const std::string& given : settings.images) {
    if (stop.stop_requested()) break;
    const std::string image = FullImageName(given);
    if (std::ranges::find(*present, image) != present->end()) {
      progress("Already present: " + image);
    } else if (settings.pull_policy == PullPolicy::kNever) {
      findings.push_back(Warning(image + " is absent, and the pull policy is Never",
                                 "load it with ctr --namespace k8s.io images import"));
    } else if (settings.dry_run) {
      progress("Would pull " + image);
    } else {
      progress("Pulling " + image);
      if (const kube::Result<void> pulled = containerd.Pull(image); !pulled) {
        findings.push_back(Failure(pulled.error().Wrap("pull " + image).message,
                                   "check the name, and that the registry can be reached"));
      }
    }
  }
  return findings;
}

}  // namespace

bool CheckNode(const Host& host, const NodeSettings& settings, const Runner& runner,
               const Progress& progress) {
  const Check root{"IsPrivilegedUser", [&] { return CheckRoot(host); }};
  if (!runner.Run({root, IgnoreListCheck(runner.ignored)})) return false;

  std::vector<Check> checks = SystemChecks(host, settings);
  for (Check& check : ComponentChecks(host, settings, runner.stop)) {
    checks.push_back(std::move(check));
  }
  if (!runner.Run(checks)) return false;

  return runner.Run(
      {{"ImagePull", [&] { return PullImages(host, settings, progress, runner.stop); }}});
}

}  // namespace deployment_controller::preflight

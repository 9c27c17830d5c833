#include "cmd/deployment-controller/explain_command.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "cli/version.h"
#include "explain/render.h"
#include "kube/util/text.h"
#include "snapshot/survey.h"

namespace deployment_controller {
namespace {

bool WantsColour() {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) == 1 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

kube::Result<void> RunExplain(const cli::Options& options, const kube::client::Config& config) {
  const auto client = kube::client::Client::Connect(config, {.user_agent = cli::UserAgent()});
  if (!client) return client.error();
  const std::string& ns = options.ns.empty() ? config.default_namespace : options.ns;
  const bool named = !options.explain.name.empty();
  std::vector<explain::Explanation> found;
  size_t deployments = 0;
  const auto explain_one = [&](rollout::Snapshot snapshot, const snapshot::PodDetails& details) {
    ++deployments;
    auto explanation = explain::Explain(std::move(snapshot), details, kube::SystemClock().Wall());
    if (named || NeedsAttention(explanation)) found.push_back(std::move(explanation));
  };
  const kube::Result<void> surveyed =
      snapshot::Survey(*client, ns, options.explain.name, explain_one);
  if (!surveyed) return surveyed.error();

  if (named) {
    std::cout << (options.explain.json ? RenderJson(found.front())
                                       : RenderText(found.front(), WantsColour()));
    return {};
  }
  if (options.explain.json) {
    std::cout << RenderJson(found);
  } else if (deployments == 0) {
    std::cout << "There are no Deployments in namespace " << kube::Printable(ns) << ".\n";
  } else if (found.empty()) {
    std::cout << "No unfinished or stalled Deployments in namespace " << kube::Printable(ns)
              << ".\n";
  } else {
    std::cout << RenderTable(found, WantsColour());
  }
  return {};
}

}  // namespace deployment_controller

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
  std::vector<explain::Explanation> found;
  const kube::Result<void> surveyed =
      snapshot::Survey(*client, ns, options.explain.name, [&](rollout::Snapshot snapshot) {
        found.push_back(explain::Explain(std::move(snapshot), kube::SystemClock().Wall()));
      });
  if (!surveyed) return surveyed.error();

  if (!options.explain.name.empty()) {
    std::cout << (options.explain.json ? RenderJson(found.front())
                                       : RenderText(found.front(), WantsColour()));
    return {};
  }
  std::erase_if(found, [](const auto& each) { return each.state == explain::State::kComplete; });
  if (options.explain.json) {
    std::cout << RenderJson(found);
  } else if (found.empty()) {
    std::cout << "No unfinished or stalled Deployments in namespace " << kube::Printable(ns)
              << ".\n";
  } else {
    std::cout << RenderTable(found, WantsColour());
  }
  return {};
}

}  // namespace deployment_controller

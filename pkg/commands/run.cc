#include "commands/run.h"

#include <iostream>

#include "commands/connection.h"
#include "commands/explain_snapshot.h"
#include "commands/give_command.h"
#include "commands/terminal.h"
#include "commands/watch.h"
#include "commands/watch_list.h"
#include "explain/history_view.h"
#include "explain/render.h"
#include "snapshot/survey.h"

namespace deployment_controller::commands {
namespace {

kube::Result<void> ExplainOnce(const Connection& connection, const cli::Options& options) {
  const snapshot::SurveyScope scope{
      .ns = options.explain.all_namespaces ? "" : connection.ns,
      .name = options.name,
      .label_selector = options.explain.label_selector,
      .group = options.group,
      .with_config_maps = !options.name.empty() || !options.group.empty()};
  const bool named = !scope.name.empty();
  std::vector<explain::Explanation> found;
  bool any_deployments = false;
  const auto explain_one = [&](rollout::Snapshot snapshot, const snapshot::PodDetails& details) {
    any_deployments = true;
    explain::Explanation explanation =
        ExplainSnapshot(std::move(snapshot), details, connection.addressing);
    if (named || !scope.group.empty() || NeedsAttention(explanation))
      found.push_back(std::move(explanation));
  };
  if (auto done = snapshot::Survey(connection.client, scope, explain_one); !done) return done;

  if (options.explain.json) {
    std::cout << (named ? RenderJson(found.front()) : RenderJson(found));
  } else if (named) {
    std::cout << RenderText(found.front(), StyleOfOutput());
  } else if (!scope.group.empty()) {
    std::cout << RenderGroup(found, StyleOfOutput());
  } else if (found.empty()) {
    std::cout << NothingToList(scope, any_deployments);
  } else {
    std::cout << RenderTable(found, StyleOfOutput(), options.explain.all_namespaces);
  }
  return {};
}

kube::Result<void> ShowHistory(const Connection& connection, const cli::Options& options) {
  return snapshot::Survey(
      connection.client, {.ns = connection.ns, .name = options.name, .with_pods = false},
      [&](rollout::Snapshot snapshot, const snapshot::PodDetails&) {
        snapshot.onlooker_time = kube::SystemClock().Wall();
        const explain::Releases releases = explain::ReleasesOf(snapshot);
        std::cout << (options.explain.json ? RenderJson(releases)
                                           : RenderText(releases, StyleOfOutput()));
      });
}

}  // namespace

kube::Result<void> Run(const cli::Options& options) {
  const kube::Result<Connection> connection = Connect(options);
  if (!connection) return connection.error();
  if (options.command == cli::Command::kHistory) return ShowHistory(*connection, options);
  if (options.command != cli::Command::kExplain) return GiveCommand(*connection, options);
  if (!options.explain.watch) return ExplainOnce(*connection, options);
  if (options.name.empty() && options.group.empty()) return WatchList(*connection, options);
  return Watch(*connection, options);
}

}  // namespace deployment_controller::commands

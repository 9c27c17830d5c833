#include "dashboard/release_page.h"

#include <absl/strings/str_cat.h>
#include "commands/explain_snapshot.h"
#include "dashboard/json_text.h"
#include "explain/history_view.h"
#include "explain/render.h"
#include "preflight/permissions.h"
#include "snapshot/survey.h"

namespace deployment_controller::dashboard {
namespace {

// It is empty if the user may, or if the server does not tell. A command then brings its own error.
std::string WhyNoCommands(const commands::Connection& connection, const std::stop_token& stop) {
  const auto denied = preflight::DeniedVerbs(
      connection.client, {"apps", "replicasets", "status", {"patch"}, connection.ns}, stop);
  if (!denied || denied->empty()) return "";
  return "You may not patch replicasets/status in the namespace " + connection.ns +
         ", which is how a command is given. The roles edit, admin and "
         "deployment-controller-commands allow it.";
}

}  // namespace

Response ReadRelease(const commands::Connection& connection, const std::string& name,
                     bool offers_commands, const std::stop_token& stop) {
  explain::Explanation explanation;
  explain::Releases history;
  const kube::Result<void> read =
      snapshot::Survey(connection.client,
                       {.ns = connection.ns, .name = name, .with_config_maps = true, .stop = stop},
                       [&](rollout::Snapshot snapshot, const snapshot::PodDetails& details) {
                         snapshot.onlooker_time = kube::SystemClock().Wall();
                         history = explain::ReleasesOf(snapshot);
                         explanation = commands::ExplainSnapshot(std::move(snapshot), details,
                                                                 connection.addressing);
                       });
  if (!read)
    return Refusal(read.error().code == kube::ErrorCode::kNotFound ? 404 : 502,
                   read.error().message);

  std::vector<explain::Explanation> members;
  if (explanation.membership) {
    const kube::Result<void> found =
        snapshot::Survey(connection.client,
                         {.ns = connection.ns,
                          .group = explanation.membership->group,
                          .with_pods = false,
                          .stop = stop},
                         [&](rollout::Snapshot snapshot, const snapshot::PodDetails& details) {
                           members.push_back(commands::ExplainSnapshot(std::move(snapshot), details,
                                                                       connection.addressing));
                         });
    if (!found) return Refusal(502, found.error().message);
  }

  const bool takes_commands =
      offers_commands && (explanation.progress || explanation.earlier_canary);
  const std::string refusal = takes_commands ? WhyNoCommands(connection, stop) : "";
  return {.body = absl::StrCat(R"({"explanation":)", RenderJsonLine(explanation), R"(,"history":)",
                               RenderJson(history), R"(,"members":)", RenderJson(members),
                               R"(,"whyNoCommands":)", JsonText(refusal), "}")};
}

}  // namespace deployment_controller::dashboard

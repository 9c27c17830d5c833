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
  std::vector<explain::Explanation> peers;
  const kube::Result<void> read =
      snapshot::Survey(connection.client,
                       {.ns = connection.ns,
                        .name = name,
                        .with_config_maps = true,
                        .with_peers = true,
                        .stop = stop},
                       [&](rollout::Snapshot snapshot, const snapshot::PodDetails& details) {
                         const bool is_peer = snapshot.deployment->id.name != name;
                         snapshot.onlooker_time = kube::SystemClock().Wall();
                         if (!is_peer) history = explain::ReleasesOf(snapshot);
                         (is_peer ? peers.emplace_back() : explanation) = commands::ExplainSnapshot(
                             std::move(snapshot), details, connection.addressing);
                       });
  if (!read)
    return Refusal(read.error().code == kube::ErrorCode::kNotFound ? 404 : 502,
                   read.error().message);

  const bool takes_commands =
      offers_commands && (explanation.progress || explanation.earlier_canary);
  const std::string refusal = takes_commands ? WhyNoCommands(connection, stop) : "";
  return {.body = absl::StrCat(R"({"explanation":)", RenderJsonLine(explanation), R"(,"history":)",
                               RenderJson(history), R"(,"peers":)", RenderJson(peers),
                               R"(,"whyNoCommands":)", JsonText(refusal), "}")};
}

}  // namespace deployment_controller::dashboard

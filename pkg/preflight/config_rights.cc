#include "preflight/config_rights.h"

#include <absl/strings/str_join.h>

#include <map>
#include <set>
#include <vector>

#include "preflight/permissions.h"
#include "rollout/records/policy.h"

namespace deployment_controller::preflight {
namespace {

kube::Result<std::vector<std::string>> DeniedOnConfigMaps(const kube::client::Client& client,
                                                          const std::string& ns,
                                                          const std::stop_token& stop) {
  return DeniedVerbs(
      client, {"", "configmaps", "", {"get", "list", "watch", "create", "patch", "delete"}, ns},
      stop);
}

// A list that we may not make counts as empty, since CheckPermissions names that right already.
template <typename T, typename Visitor>
kube::Result<void> ForEachReadable(const kube::client::Client& client, const std::string& ns,
                                   const kube::client::ListOptions& options, const Visitor& visit) {
  const auto listed =
      client.List({T::kResource, ns}, options, [&](std::string_view bytes) -> kube::Result<void> {
        const kube::Result<T> object = T::Decode(bytes);
        if (!object) return object.error();
        visit(*object);
        return {};
      });
  if (listed || listed.error().code == kube::ErrorCode::kForbidden) return {};
  return listed.error().Wrap("list " + std::string(T::kResource.plural));
}

// A Namespace's default counts even before it has a Deployment, because the next one inherits it.
kube::Result<std::set<std::string>> NamespacesThatAskForConfig(const kube::client::Client& client,
                                                               const std::string& ns,
                                                               const std::stop_token& stop) {
  std::set<std::string> found;
  const kube::Result<void> namespaces = ForEachReadable<apps::Namespace>(
      client, "", {.field_selector = ns.empty() ? "" : "metadata.name=" + ns, .stop = stop},
      [&](const apps::Namespace& each) {
        if (rollout::PolicyOf({}, &each).config) found.insert(each.id.name);
      });
  if (!namespaces) return namespaces.error();
  const kube::Result<void> deployments = ForEachReadable<apps::Deployment>(
      client, ns, {.stop = stop}, [&](const apps::Deployment& each) {
        if (rollout::PolicyOf(each, nullptr).config) found.insert(each.id.ns);
      });
  if (!deployments) return deployments.error();
  return found;
}

Finding CannotTellOfConfig(const kube::Error& error) {
  return Warning("cannot tell whether rights on ConfigMaps are missing: " + error.message,
                 "check the apiserver's health, and run preflight again");
}

}  // namespace

Findings CheckRoleForConfig(const kube::client::Client& client, const std::string& ns,
                            const std::stop_token& stop) {
  // With the rights everywhere, it does not matter who needs them.
  const auto denied_somewhere = DeniedOnConfigMaps(client, ns, stop);
  if (!denied_somewhere || denied_somewhere->empty()) return {};
  const auto asking = NamespacesThatAskForConfig(client, ns, stop);
  if (!asking) return {CannotTellOfConfig(asking.error())};

  std::map<std::string, std::vector<std::string>> namespaces_by_verbs;
  for (const std::string& each : *asking) {
    const auto denied = DeniedOnConfigMaps(client, each, stop);
    if (!denied) return {CannotTellOfConfig(denied.error())};
    if (!denied->empty()) namespaces_by_verbs[absl::StrJoin(*denied, ", ")].push_back(each);
  }
  Findings findings;
  for (const auto& [verbs, namespaces] : namespaces_by_verbs) {
    findings.push_back(Warning(
        "may not " + verbs + " configmaps in " +
            (namespaces.size() == 1 ? "namespace " : "namespaces ") +
            absl::StrJoin(namespaces, ", ") + ", and so cannot start a revision of a Deployment " +
            "that has or inherits " + std::string(rollout::kConfig),
        "apply deploy/config, or bind its role there, or set the chart's config.enabled"));
  }
  return findings;
}

}  // namespace deployment_controller::preflight

#include "preflight/optional_roles.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <vector>

#include "preflight/permissions.h"
#include "rollout/records/canary_plan.h"
#include "rollout/records/policy.h"

namespace deployment_controller::preflight {
namespace {

// A role that may be bound for the cluster, or in single namespaces.
struct OptionalRole {
  std::string name;  // Of its folder under deploy/, and of its values in the chart.
  std::string kinds;
  std::vector<Permission> permissions;  // They name no namespace.
  bool (*is_needed_by)(const rollout::Policy&);
  std::string purpose;  // What the daemon cannot do without it.
};

bool ReleasesConfig(const rollout::Policy& policy) { return policy.config.has_value(); }

bool RunsTests(const rollout::Policy& policy) {
  if (!policy.plan) return false;
  const kube::Result<rollout::CanaryPlan> plan = rollout::ParseCanaryPlan(policy.plan->value);
  return plan && std::ranges::any_of(
                     *plan, [](const rollout::CanaryStep& step) { return !step.cron_job.empty(); });
}

std::vector<OptionalRole> OptionalRoles() {
  return {
      {"config",
       "ConfigMaps",
       {{"", "configmaps", "", {"get", "list", "watch", "create", "patch", "delete"}}},
       ReleasesConfig,
       "start a revision of a Deployment that has or inherits " + std::string(rollout::kConfig)},
      {"tests",
       "CronJobs and Jobs",
       {{"batch", "cronjobs", "", {"get", "list", "watch"}},
        {"batch", "jobs", "", {"get", "list", "watch", "create", "delete"}}},
       RunsTests,
       "follow a plan with a hold job/NAME"}};
}

// Returns a text such as "watch cronjobs or create, delete jobs", or an empty one.
kube::Result<std::string> DeniedRights(const kube::client::Client& client, const OptionalRole& role,
                                       const std::string& ns, const std::stop_token& stop) {
  std::vector<std::string> rights;
  for (Permission permission : role.permissions) {
    permission.ns = ns;
    const auto verbs = DeniedVerbs(client, permission, stop);
    if (!verbs) return verbs.error();
    if (!verbs->empty()) rights.push_back(absl::StrJoin(*verbs, ", ") + ' ' + permission.resource);
  }
  return absl::StrJoin(rights, " or ");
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
kube::Result<std::set<std::string>> NamespacesThatNeed(const kube::client::Client& client,
                                                       const OptionalRole& role,
                                                       const std::string& ns,
                                                       const std::stop_token& stop) {
  std::set<std::string> found;
  const kube::Result<void> namespaces = ForEachReadable<apps::Namespace>(
      client, "", {.field_selector = ns.empty() ? "" : "metadata.name=" + ns, .stop = stop},
      [&](const apps::Namespace& each) {
        if (role.is_needed_by(rollout::PolicyOf({}, &each))) found.insert(each.id.name);
      });
  if (!namespaces) return namespaces.error();
  const kube::Result<void> deployments = ForEachReadable<apps::Deployment>(
      client, ns, {.stop = stop}, [&](const apps::Deployment& each) {
        if (role.is_needed_by(rollout::PolicyOf(each, nullptr))) found.insert(each.id.ns);
      });
  if (!deployments) return deployments.error();
  return found;
}

Finding CannotTellOf(const OptionalRole& role, const kube::Error& error) {
  return Warning("cannot tell whether rights on " + role.kinds + " are missing: " + error.message,
                 "check the apiserver's health, and run preflight again");
}

Findings CheckOptionalRole(const kube::client::Client& client, const OptionalRole& role,
                           const std::string& ns, const std::stop_token& stop) {
  // With the rights everywhere, it does not matter who needs them.
  const auto denied_somewhere = DeniedRights(client, role, ns, stop);
  if (!denied_somewhere || denied_somewhere->empty()) return {};
  const auto asking = NamespacesThatNeed(client, role, ns, stop);
  if (!asking) return {CannotTellOf(role, asking.error())};

  std::map<std::string, std::vector<std::string>> namespaces_by_rights;
  for (const std::string& each : *asking) {
    const auto denied = DeniedRights(client, role, each, stop);
    if (!denied) return {CannotTellOf(role, denied.error())};
    if (!denied->empty()) namespaces_by_rights[*denied].push_back(each);
  }
  Findings findings;
  for (const auto& [rights, namespaces] : namespaces_by_rights) {
    findings.push_back(Warning(
        "may not " + rights + (namespaces.size() == 1 ? " in namespace " : " in namespaces ") +
            absl::StrJoin(namespaces, ", ") + ", and so cannot " + role.purpose,
        "apply deploy/" + role.name + ", or bind its role there, or set the chart's " + role.name +
            ".enabled"));
  }
  return findings;
}

}  // namespace

Findings CheckOptionalRoles(const kube::client::Client& client, const std::string& ns,
                            const std::stop_token& stop) {
  Findings findings;
  for (const OptionalRole& role : OptionalRoles())
    std::ranges::move(CheckOptionalRole(client, role, ns, stop), std::back_inserter(findings));
  return findings;
}

}  // namespace deployment_controller::preflight

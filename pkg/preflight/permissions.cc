#include "preflight/permissions.h"

#include <absl/strings/str_join.h>

#include "apps/fence.h"
#include "preflight/messages.h"
#include "traffic/discovery.h"

namespace deployment_controller::preflight {
namespace {

constexpr kube::api::Resource kAccessReviews{"authorization.k8s.io", "v1",
                                             "selfsubjectaccessreviews", "SelfSubjectAccessReview"};

// Returns a text such as `leases "ours" (coordination.k8s.io) in namespace kube-system`.
std::string DescribeObjects(const Permission& permission) {
  std::string text = permission.resource;
  if (!permission.subresource.empty()) text += '/' + permission.subresource;
  if (!permission.name.empty()) text += " \"" + permission.name + '"';
  if (!permission.group.empty()) text += " (" + permission.group + ')';
  return text + (permission.ns.empty() ? " in all namespaces" : " in namespace " + permission.ns);
}

// One Warning at most, and none on a cluster without the Gateway API.
Findings CheckRoleForRoutes(const kube::client::Client& client, const std::string& ns,
                            const std::stop_token& stop) {
  const std::string group = "gateway.networking.k8s.io";
  if (!client.GetPath("/apis/" + group + "/v1", {.stop = stop, .timeout = kRequestTime})) return {};
  std::vector<Permission> role = {
      {group, "httproutes", "", {"get", "list", "watch", "patch"}, ns},
      {group, "grpcroutes", "", {"get", "list", "watch", "patch"}, ns},
      {"", "services", "", {"get", "list", "watch", "create", "patch", "delete"}, ns},
      {"discovery.k8s.io", "endpointslices", "", {"list", "watch"}, ns}};
  traffic::Discovery discovery(client, {.stop = stop, .timeout = kRequestTime});
  const kube::Result<traffic::ServedKinds> served = discovery.Served({});
  for (const traffic::PolicyKind& kind : traffic::kPolicyKinds) {
    if (!served || !served->contains(kind.plural)) continue;
    role.push_back({std::string(kind.group),
                    std::string(kind.plural),
                    "",
                    {"list", "watch", "create", "patch", "delete"},
                    ns});
  }
  for (const Permission& permission : role) {
    const auto denied = DeniedVerbs(client, permission, stop);
    if (!denied || denied->empty()) continue;
    return {Warning("may not " + absl::StrJoin(*denied, ", ") + ' ' + DescribeObjects(permission) +
                        ", which the role for routes has",
                    "apply deploy/routes, if a plan is to use a route")};
  }
  return {};
}

}  // namespace

std::vector<Permission> NeededPermissions(const DaemonSettings& settings) {
  const std::string& ns = settings.ns;
  Permission deployments{"apps", "deployments", "", {"get", "list", "watch"}, ns};
  Permission replica_sets{"apps", "replicasets", "", {"get", "list", "watch"}, ns};
  std::vector<Permission> needed{{"", "pods", "", {"list", "watch"}, ns}};

  if (settings.mode != Mode::kShadow) {
    deployments.verbs.emplace_back("patch");
    needed.push_back({"apps", "deployments", "status", {"patch"}, ns});
    needed.push_back({"", "events", "", {"create", "patch"}, ns});
  }
  if (WritePolicyOf(settings.mode).RunsRollouts()) {
    replica_sets.verbs.insert(replica_sets.verbs.end(), {"create", "patch", "delete"});
    needed.push_back({"apps", "deployments", "finalizers", {"update"}, ns});
    needed.push_back({"apps", "replicasets", "status", {"patch"}, ns});
  }
  if (const auto& lease = settings.lease) {
    // RBAC cannot confine a create to one name.
    needed.push_back({"coordination.k8s.io", "leases", "", {"create"}, lease->ns});
    needed.push_back(
        {"coordination.k8s.io", "leases", "", {"get", "update"}, lease->ns, lease->name});
  }
  needed.push_back(
      {"", "events", "", {"list"}, ns, "", "name failing volumes, networks and probes"});
  Permission namespaces{"", "namespaces", "", {"list", "watch"}, "", ns};
  if (settings.mode == Mode::kCoexist) {
    for (const kube::api::Resource& part :
         {apps::FencePolicy::kResource, apps::FenceBinding::kResource}) {
      needed.push_back({std::string(part.group),
                        std::string(part.plural),
                        "",
                        {"list", "watch"},
                        "",
                        std::string(apps::kFenceName)});
    }
  } else {
    namespaces.only_for = "follow the defaults that a Namespace sets";
  }
  needed.push_back(namespaces);
  needed.insert(needed.begin(), {deployments, replica_sets});
  return needed;
}

kube::Result<std::vector<std::string>> DeniedVerbs(const kube::client::Client& client,
                                                   const Permission& permission,
                                                   const std::stop_token& stop) {
  std::vector<std::string> denied;
  for (const std::string& verb : permission.verbs) {
    const kube::Result<std::string> reply =
        client.Create({kAccessReviews}, EncodeAccessReview(permission, verb),
                      {.stop = stop, .timeout = kRequestTime});
    if (!reply) return reply.error();
    if (!ReviewAllows(*reply)) denied.push_back(verb);
  }
  return denied;
}

Findings CheckPermissions(const kube::client::Client& client, const DaemonSettings& settings,
                          const std::stop_token& stop) {
  const std::string remedy =
      "grant it, as deploy/" + std::string(ToString(settings.mode)) + " does";
  Findings findings;
  for (const Permission& permission : NeededPermissions(settings)) {
    const auto denied = DeniedVerbs(client, permission, stop);
    if (!denied) {
      const kube::ErrorCode code = denied.error().code;
      findings.push_back(
          Failure(denied.error().Wrap("review our access").message,
                  code == kube::ErrorCode::kForbidden || code == kube::ErrorCode::kUnauthorized
                      ? "use credentials that can run kubectl auth can-i"
                      : "check the apiserver's health, and run preflight again"));
      break;
    }
    if (denied->empty()) continue;
    const std::string problem =
        "may not " + absl::StrJoin(*denied, ", ") + ' ' + DescribeObjects(permission);
    findings.push_back(permission.only_for.empty()
                           ? Failure(problem, remedy)
                           : Warning(problem + ", and so cannot " + permission.only_for, remedy));
  }
  if (!WritePolicyOf(settings.mode).RunsRollouts()) return findings;
  for (Finding& each : CheckRoleForRoutes(client, settings.ns, stop))
    findings.push_back(std::move(each));
  return findings;
}

}  // namespace deployment_controller::preflight

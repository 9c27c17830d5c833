#include "preflight/cluster_checks.h"

#include "kube/client/client.h"
#include "notify/sinks/sinks_file.h"
#include "preflight/controller_probe.h"
#include "preflight/fence_probe.h"
#include "preflight/local_checks.h"
#include "preflight/messages.h"
#include "preflight/optional_roles.h"
#include "preflight/permissions.h"
#include "preflight/query_checks.h"

namespace deployment_controller::preflight {
namespace {

constexpr Release kOldestKubernetes{1, 27};
constexpr Release kOldestTested{1, 31};
constexpr Release kNewestTested{1, 34};

kube::Result<Release> AskRelease(const kube::client::Client& client, const std::stop_token& stop) {
  const kube::Result<std::string> reply =
      client.GetPath("/version", {.stop = stop, .timeout = kRequestTime});
  if (!reply) return reply.error();
  if (const std::optional<Release> release = ReleaseInReply(*reply, "gitVersion")) return *release;
  return kube::Error{kube::ErrorCode::kMalformed,
                     "its /version is not that of a Kubernetes apiserver"};
}

// A 403 for /version still shows that the server accepted our credentials.
bool CredentialsAccepted(const kube::Result<Release>& release) {
  return release || release.error().code == kube::ErrorCode::kForbidden;
}

Findings CheckApiserver(const kube::client::Config& config, const kube::Result<Release>& release) {
  if (CredentialsAccepted(release)) return {};
  return {Failure(release.error().Wrap(config.server).message,
                  release.error().code == kube::ErrorCode::kUnauthorized
                      ? "renew the credentials in " + config.source
                      : "check that it is up, and its address and CA in " + config.source)};
}

Findings CheckKubernetesVersion(const kube::Result<Release>& release) {
  if (release) return CheckReleaseIsSupported(*release);
  return {Warning(release.error().message,
                  "see that kubectl version shows " + kOldestKubernetes.ToString() + " or later")};
}

Findings CheckRbac(const kube::client::Client& client, const DaemonSettings& settings,
                   const std::stop_token& stop) {
  Findings findings = CheckPermissions(client, settings, stop);
  if (!WritePolicyOf(settings.mode).RunsRollouts()) return findings;
  for (Finding& each : CheckOptionalRoles(client, settings.ns, stop))
    findings.push_back(std::move(each));
  return findings;
}

// Says that `checks` were not run, in place of failing each of them for the same cause.
std::vector<Check> Skipped(std::vector<Check> checks, const std::string& failed_check) {
  for (Check& check : checks) {
    check.run = [failed_check] {
      return Findings{Warning("not checked", "mend " + failed_check + " first")};
    };
  }
  return checks;
}

// It posts nothing, since every request would be a message that people read.
Findings CheckNotificationsFile(const std::string& path) {
  const kube::Result<notify::Sinks> sinks = notify::LoadSinksFile(path);
  if (sinks) return {};
  return {Failure(sinks.error().message, "mend it, or name another by --notifications-file")};
}

}  // namespace

Findings CheckReleaseIsSupported(Release release) {
  const std::string name = "Kubernetes " + release.ToString();
  if (release < kOldestKubernetes) {
    return {Failure(name + " is too old",
                    "upgrade the cluster to " + kOldestKubernetes.ToString() + " or later")};
  }
  if (release < kOldestTested || release > kNewestTested) {
    return {Warning(name + " is outside the tested versions, " + kOldestTested.ToString() + " to " +
                        kNewestTested.ToString(),
                    "try --mode=shadow first")};
  }
  return {};
}

bool CheckCluster(const kube::Result<kube::client::Config>& config, const DaemonSettings& settings,
                  const std::string& user_agent, const Runner& runner) {
  const kube::client::Config loaded = config ? *config : kube::client::Config();
  const kube::Result<kube::client::Client> client =
      config ? kube::client::Client::Connect(loaded, {.user_agent = user_agent, .qps = 0})
             : config.error();
  const bool local_passed = runner.Run(LocalChecks(
      loaded, client ? kube::Result<void>() : client.error(), settings, runner.ignored));

  const kube::Result<Release> release = client ? AskRelease(*client, runner.stop) : client.error();
  const std::string& probe_ns = settings.ns.empty() ? loaded.default_namespace : settings.ns;
  std::vector<Check> checks{
      {"KubernetesVersion", [&] { return CheckKubernetesVersion(release); }},
      {"RBAC", [&] { return CheckRbac(*client, settings, runner.stop); }},
      {"BuiltInController",
       [&] { return CheckBuiltInController(*client, settings.mode, probe_ns, runner.stop); }},
  };
  if (settings.mode == Mode::kCoexist) {
    checks.back() = {"Fence", [&] { return CheckFence(*client, runner.stop); }};
  }
  if (!CredentialsAccepted(release)) checks = Skipped(checks, "APIServer");
  checks.insert(checks.begin(), {"APIServer", [&] { return CheckApiserver(loaded, release); }});
  if (!client) checks = Skipped(checks, "Kubeconfig");
  for (Check& check : QueryChecks(settings.checks_file, probe_ns, user_agent, runner.stop)) {
    checks.push_back(std::move(check));
  }
  if (const std::string& path = settings.notifications_file; !path.empty()) {
    checks.push_back({"NotificationsFile", [&] { return CheckNotificationsFile(path); }});
  }
  return runner.Run(checks) && local_passed;
}

}  // namespace deployment_controller::preflight

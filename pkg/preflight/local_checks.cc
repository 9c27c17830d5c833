#include "preflight/local_checks.h"

#include <glog/logging.h>

#include "kube/client/client.h"
#include "kube/io/proxy.h"
#include "kube/io/url.h"
#include "preflight/certificates.h"
#include "preflight/ignore_list.h"

namespace deployment_controller::preflight {
namespace {

Findings CheckKubeconfig(const kube::client::Config& config, const kube::Result<void>& usable) {
  if (!usable) return {Failure(usable.error().message, "mend it, or name another by --kubeconfig")};

  const auto server = kube::io::ParseUrl(config.server, "https");
  if (server && server->scheme != "https") {
    return {Warning(config.server + " is plain HTTP, over which no credentials are sent",
                    "use https:// unless this is a local proxy")};
  }
  if (config.insecure_skip_tls_verify) {
    return {Warning(config.source + " sets insecure-skip-tls-verify, so anybody on the way can " +
                        "take the credentials",
                    "give certificate-authority instead")};
  }
  return {};
}

Findings CheckProxy(const kube::client::Config& config) {
  // A kubeconfig's proxy-url was set for this cluster on purpose. A variable such as HTTPS_PROXY
  // often was not, so only that draws a warning.
  const auto server = kube::io::ParseUrl(config.server, "https");
  if (!server || !config.proxy_url.empty()) return {};
  // The client chooses its proxy with the same function, so the two cannot disagree.
  const auto proxy = kube::io::ProxyFor(*server, kube::io::ProxyVariables::FromEnvironment());
  if (!proxy || !*proxy) return {};
  return {
      Warning("requests to " + server->HostPort() + " go through the proxy " + (*proxy)->HostPort(),
              "if that is not intended, add " + server->host + " to NO_PROXY")};
}

Findings CheckMetricsPort(const std::optional<kube::metrics::Address>& address) {
  if (!address) return {};
  const kube::Result<kube::metrics::Listener> listener = kube::metrics::Listener::Open(*address);
  if (listener) return {};
  return {
      Failure(listener.error().message, "choose another --metrics-bind-address, or 0 for none")};
}

}  // namespace

std::vector<Check> LocalChecks(const kube::client::Config& config, const kube::Result<void>& usable,
                               const DaemonSettings& settings,
                               const std::vector<std::string>& ignored) {
  return {
      IgnoreListCheck(ignored),
      {"Kubeconfig", [&] { return CheckKubeconfig(config, usable); }},
      {"CertificateExpiry",
       [&] { return CheckCertificateDates(config, kube::SystemClock().Wall()); }},
      {"HTTPProxy", [&] { return CheckProxy(config); }},
      {"MetricsPort", [&] { return CheckMetricsPort(settings.metrics_address); }},
  };
}

kube::Result<void> CheckAtStart(const kube::client::Config& config, const DaemonSettings& settings,
                                const std::vector<std::string>& ignored) {
  // The daemon cannot run without a client, so this error cannot be ignored.
  if (const auto client = kube::client::Client::Connect(config); !client) return client.error();

  std::string errors;
  const Runner runner{.ignored = ignored,
                      .report = [&](Severity severity, const std::string& line) {
                        if (severity == Severity::kWarning) {
                          LOG(WARNING) << line;
                        } else {
                          errors += (errors.empty() ? "" : " ") + line;
                        }
                      }};
  if (runner.Run(LocalChecks(config, {}, settings, ignored))) return {};
  return kube::Error{.message = errors};
}

}  // namespace deployment_controller::preflight

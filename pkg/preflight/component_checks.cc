#include "preflight/component_checks.h"

#include <algorithm>
#include <utility>

#include "kube/client/client.h"
#include "preflight/certificates.h"
#include "preflight/containerd.h"
#include "preflight/messages.h"
#include "preflight/release.h"

namespace deployment_controller::preflight {
namespace {

constexpr int kMaxKubeletSkew = 3;  // In minor versions: Kubernetes' skew policy.
constexpr Release kOldestEtcd{3, 4};

constexpr std::pair<const char*, const char*> kProgramSources[] = {
    {"containerd", "the package containerd"},
    {"ctr", "the package containerd"},
    {"runc", "the package runc"},
    {"kubelet", "Kubernetes' node programs"},
    {"ip", "the package iproute2"},
    {"iptables", "the package iptables"},
    {"mount", "the package mount"},
    {"nsenter", "the package util-linux"},
};

Findings CheckPrograms(const Host& host) {
  Findings findings;
  for (const auto& [program, source] : kProgramSources) {
    if (host.HasProgram(program)) continue;
    findings.push_back(
        Failure(std::string(program) + " is not on PATH", std::string("install ") + source));
  }
  return findings;
}

Findings CheckRuntime(const Containerd& containerd) {
  const kube::Result<bool> serves = containerd.ServesCri();
  if (!serves) return {Failure(serves.error().message, "start containerd, or set --cri-socket")};
  if (*serves) return {};
  return {Failure("containerd's CRI plugin is not running",
                  "take cri out of disabled_plugins in its configuration, or see its log")};
}

kube::Result<Release> ProgramRelease(const Host& host, const std::string& program) {
  const kube::Result<std::string> said = host.Ask({program, "--version"});
  if (!said) return said.error();
  if (const std::optional<Release> release = Release::Find(*said)) return *release;
  return kube::Error{.message = program + " --version printed no version"};
}

Findings CheckKubeletVersion(const Host& host) {
  const kube::Result<Release> kubelet = ProgramRelease(host, "kubelet");
  if (!kubelet) return {Failure(kubelet.error().message, "put a working kubelet on PATH")};
  const kube::Result<Release> apiserver = ProgramRelease(host, "kube-apiserver");
  if (!apiserver) {
    return {Warning(apiserver.error().message, "put it on PATH, to compare the kubelet with")};
  }
  const Release oldest{apiserver->major, apiserver->minor - kMaxKubeletSkew};
  if (*kubelet >= oldest && *kubelet <= *apiserver) return {};
  return {Failure(
      "kubelet " + kubelet->ToString() + " cannot serve kube-apiserver " + apiserver->ToString(),
      "use a kubelet from " + oldest.ToString() + " to " + apiserver->ToString())};
}

kube::client::Config EtcdConfig(const ExternalEtcd& etcd, const std::string& endpoint) {
  return {.server = endpoint,
          .ca = {.file = etcd.ca_file},
          .certificate = {.file = etcd.certificate_file},
          .key = {.file = etcd.key_file}};
}

kube::Result<Release> MemberRelease(const kube::client::Config& config,
                                    const std::stop_token& stop) {
  const kube::Result<kube::client::Client> client = kube::client::Client::Connect(config);
  if (!client) return client.error();
  const kube::Result<std::string> reply =
      client->GetPath("/version", {.stop = stop, .timeout = kRequestTime});
  if (!reply) return reply.error();
  if (const std::optional<Release> release = ReleaseInReply(*reply, "etcdserver")) return *release;
  return kube::Error{.message = "its /version is not that of etcd"};
}

Findings CheckEtcdVersion(const Host& host, const ExternalEtcd& etcd, const std::stop_token& stop) {
  Findings findings;
  const auto check = [&](const std::string& which, const kube::Result<Release>& release,
                         const char* remedy) {
    if (!release) {
      findings.push_back(Failure(release.error().Wrap(which).message, remedy));
    } else if (*release < kOldestEtcd) {
      findings.push_back(Failure(which + " is " + release->ToString() + ", which is too old",
                                 "use etcd " + kOldestEtcd.ToString() + " or later"));
    }
  };
  if (etcd.endpoints.empty()) {
    check("the local etcd", ProgramRelease(host, "etcd"), "install the package etcd-server");
  }
  for (const std::string& endpoint : etcd.endpoints) {
    check("the etcd at " + endpoint, MemberRelease(EtcdConfig(etcd, endpoint), stop),
          "check that it is up, and the --etcd flags");
  }
  return findings;
}

Findings CheckEtcdCertificates(const ExternalEtcd& etcd) {
  const auto secure = std::ranges::find_if(
      etcd.endpoints, [](const std::string& url) { return !url.starts_with("http://"); });
  if (secure == etcd.endpoints.end()) {
    if (etcd.ca_file.empty() && etcd.certificate_file.empty() && etcd.key_file.empty()) return {};
    return {Warning("etcd's certificates are given, but nothing uses them",
                    "name an https:// member in --etcd-servers")};
  }
  const kube::client::Config config = EtcdConfig(etcd, *secure);
  if (const auto client = kube::client::Client::Connect(config); !client) {
    return {
        Failure(client.error().message, "check --etcd-cafile, --etcd-certfile and --etcd-keyfile")};
  }
  return CheckCertificateDates(config, kube::SystemClock().Wall());
}

}  // namespace

std::vector<Check> ComponentChecks(const Host& host, const NodeSettings& settings,
                                   const std::stop_token& stop) {
  return {
      {"Programs", [&] { return CheckPrograms(host); }},
      {"ContainerRuntime", [&] { return CheckRuntime(Containerd(host, settings.runtime_socket)); }},
      {"KubeletVersion", [&] { return CheckKubeletVersion(host); }},
      {"ExternalEtcdCertificates", [&] { return CheckEtcdCertificates(settings.etcd); }},
      {"EtcdVersion", [&] { return CheckEtcdVersion(host, settings.etcd, stop); }},
  };
}

}  // namespace deployment_controller::preflight

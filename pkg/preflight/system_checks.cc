#include "preflight/system_checks.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "kube/api/object_names.h"
#include "preflight/release.h"

namespace deployment_controller::preflight {
namespace {

constexpr int kMinCpus = 2;
constexpr int64_t kMinMegabytes = 1700;
constexpr Release kOldestKernel{4, 19};
constexpr uint16_t kEtcdClientPort = 2379;
constexpr uint16_t kEtcdPeerPort = 2380;

// Returns no words if the file cannot be read.
std::vector<std::string> WordsIn(const Host& host, const std::string& path) {
  const kube::Result<std::string> text = host.ReadFile(path);
  return text ? Words(*text) : std::vector<std::string>();
}

std::string KernelValue(const Host& host, const std::string& name) {
  const std::vector<std::string> words = WordsIn(host, "/proc/sys/" + name);
  return words.empty() ? "" : words.front();
}

Findings CheckCpus(const Host& host) {
  if (host.CpuCount() >= kMinCpus) return {};
  return {Failure("only " + std::to_string(host.CpuCount()) + " CPU is available",
                  "give the machine at least " + std::to_string(kMinCpus))};
}

Findings CheckMemory(const Host& host) {
  const kube::Result<std::string> text = host.ReadFile("/proc/meminfo");
  std::istringstream fields(text ? *text : "");
  std::string label;
  int64_t kilobytes = 0;
  if (!(fields >> label >> kilobytes) || label != "MemTotal:") {
    return {
        Warning("/proc/meminfo does not give the memory's size", "check that /proc is mounted")};
  }
  if (kilobytes / 1024 >= kMinMegabytes) return {};
  return {Failure("the machine has " + std::to_string(kilobytes / 1024) + " MB of memory",
                  "give it at least " + std::to_string(kMinMegabytes) + " MB")};
}

Findings CheckPort(uint16_t port) {
  const kube::Result<kube::metrics::Listener> listener =
      kube::metrics::Listener::Open({.port = port});
  if (listener) return {};
  return {Failure(listener.error().message,
                  "stop what holds it: see ss -ltnp sport = :" + std::to_string(port))};
}

Findings CheckFirewalld(const Host& host) {
  if (!host.HasProgram("systemctl")) return {};
  if (!host.Ask({"systemctl", "is-active", "firewalld"})) return {};
  return {Warning("firewalld is active", "make sure that it lets the cluster's ports through")};
}

Findings CheckLeftovers(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  Findings findings;
  for (const std::string& path : paths) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (status.type() == fs::file_type::not_found) continue;
    if (is_directory(status) && fs::is_empty(path, error)) continue;

    const std::string state = is_directory(status) ? " is not empty" : " exists";
    findings.push_back(Failure(path + (error ? ": " + error.message() : state),
                               "move it away, if no cluster still uses it"));
  }
  return findings;
}

Findings CheckSwap(const Host& host) {
  const kube::Result<std::string> table = host.ReadFile("/proc/swaps");
  // The first line is a heading.
  if (!table || std::ranges::count(*table, '\n') <= 1) return {};
  return {Warning("swap is on", "run swapoff -a, or give the kubelet failSwapOn: false")};
}

Findings CheckKernel(const Host& host) {
  const std::string name = KernelValue(host, "kernel/osrelease");
  const std::optional<Release> release = Release::Find(name);
  if (!release) {
    return {Warning("/proc does not give the kernel's version", "check that /proc is mounted")};
  }
  if (*release >= kOldestKernel) return {};
  return {Failure("the kernel \"" + name + "\" is too old",
                  "boot Linux " + kOldestKernel.ToString() + " or later")};
}

std::vector<std::string> EnabledV1Controllers(const Host& host) {
  // Rows of name, hierarchy, count and whether it is enabled.
  const std::vector<std::string> cells = WordsIn(host, "/proc/cgroups");
  std::vector<std::string> enabled;
  for (size_t row = 0; row + 3 < cells.size(); row += 4) {
    if (cells[row + 3] == "1") enabled.push_back(cells[row]);
  }
  return enabled;
}

Findings CheckCgroups(const Host& host) {
  Findings findings;
  const kube::Result<std::string> unified = host.ReadFile("/sys/fs/cgroup/cgroup.controllers");
  if (!unified) {
    findings.push_back(Warning("cgroups are v1, which Kubernetes is phasing out",
                               "boot with systemd.unified_cgroup_hierarchy=1"));
  }
  std::vector<std::string> missing{"cpu", "cpuset", "memory", "pids"};
  for (const std::string& name : unified ? Words(*unified) : EnabledV1Controllers(host)) {
    std::erase(missing, name);
  }
  if (!missing.empty()) {
    findings.push_back(Failure("cgroup controllers are missing: " + absl::StrJoin(missing, ", "),
                               "enable them on the kernel's command line, with cgroup_enable="));
  }
  return findings;
}

Findings CheckBridgeNetfilter(const Host& host) {
  if (KernelValue(host, "net/bridge/bridge-nf-call-iptables") == "1") return {};
  return {Warning("bridged traffic bypasses iptables, so Pods may not reach Services",
                  "run modprobe br_netfilter, then sysctl net.bridge.bridge-nf-call-iptables=1")};
}

Findings CheckForwarding(const Host& host) {
  if (KernelValue(host, "net/ipv4/ip_forward") == "1") return {};
  return {Failure("IPv4 forwarding is off", "run sysctl net.ipv4.ip_forward=1")};
}

Findings CheckHostname(const Host& host, std::string name) {
  if (name.empty()) name = KernelValue(host, "kernel/hostname");
  // The kubelet also puts the name into lower case.
  absl::AsciiStrToLower(&name);
  if (!kube::api::IsDnsSubdomain(name)) {
    return {Failure("\"" + name + "\" cannot be a node's name",
                    "use only letters, digits, dashes and dots")};
  }
  if (host.Resolves(name)) return {};
  return {Warning("the name " + name + " does not resolve", "add it to /etc/hosts")};
}

}  // namespace

std::vector<Check> SystemChecks(const Host& host, const NodeSettings& settings) {
  std::vector<Check> checks{
      {"NumCPU", [&] { return CheckCpus(host); }},
      {"Mem", [&] { return CheckMemory(host); }},
      {"Firewalld", [&] { return CheckFirewalld(host); }},
      {"Leftovers", [&] { return CheckLeftovers(settings.clean_paths); }},
      {"Swap", [&] { return CheckSwap(host); }},
      {"Kernel", [&] { return CheckKernel(host); }},
      {"Cgroups", [&] { return CheckCgroups(host); }},
      {"BridgeNetfilter", [&] { return CheckBridgeNetfilter(host); }},
      {"IPForward", [&] { return CheckForwarding(host); }},
      {"Hostname", [&] { return CheckHostname(host, settings.name); }},
  };
  for (const uint16_t port : std::set<uint16_t>(settings.ports.begin(), settings.ports.end())) {
    const bool for_etcd = port == kEtcdClientPort || port == kEtcdPeerPort;
    if (for_etcd && !settings.etcd.endpoints.empty()) continue;
    checks.push_back({"Port-" + std::to_string(port), [port] { return CheckPort(port); }});
  }
  return checks;
}

}  // namespace deployment_controller::preflight

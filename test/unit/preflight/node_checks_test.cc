#include "preflight/node_checks.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <set>

#include "preflight/component_checks.h"
#include "preflight/containerd.h"
#include "preflight/local_checks.h"
#include "preflight/system_checks.h"
#include "test/support/cluster/files.h"
#include "test/support/cluster/http_server.h"
#include "test/support/cluster/loopback.h"

namespace deployment_controller::preflight {
namespace {

// A machine on which every check passes, until a test spoils it.
struct FakeHost final : Host {
  bool IsRoot() const override { return root; }
  int CpuCount() const override { return cpus; }
  bool Resolves(const std::string& name) const override { return name == "node-1"; }
  bool HasProgram(const std::string& name) const override { return !absent.contains(name); }

  kube::Result<std::string> ReadFile(const std::string& path) const override {
    if (files.contains(path)) return files.at(path);
    return kube::Error{kube::ErrorCode::kNotFound, "no such file"};
  }

  kube::Result<std::string> Run(const std::vector<std::string>& argv,
                                kube::Duration) const override {
    std::string line;
    for (const std::string& word : argv) line += word + ' ';
    for (const auto& [part, answer] : answers) {
      if (line.find(part) != std::string::npos) return answer;
    }
    return kube::Error{.message = argv.front() + " failed"};
  }

  bool root = true;
  int cpus = 2;
  std::set<std::string> absent;
  std::map<std::string, std::string> files{
      {"/proc/meminfo", "MemTotal:        1740800 kB\nMemFree: 1 kB\n"},
      {"/proc/swaps", "Filename Type Size Used Priority\n"},
      {"/proc/sys/kernel/osrelease", "4.19.0-27-amd64\n"},
      {"/proc/sys/kernel/hostname", "Node-1\n"},
      {"/proc/sys/net/bridge/bridge-nf-call-iptables", "1\n"},
      {"/proc/sys/net/ipv4/ip_forward", "1\n"},
      {"/sys/fs/cgroup/cgroup.controllers", "cpuset cpu io memory pids\n"}};
  std::map<std::string, std::string> answers{
      {"plugins list", "TYPE ID PLATFORMS STATUS\nio.containerd.grpc.v1 cri linux/amd64 ok\n"},
      {"images list", "docker.io/library/here:latest\n"},
      {"pull docker.io/library/", ""},
      {"kubelet --version", "Kubernetes v1.31.0\n"},
      {"kube-apiserver --version", "Kubernetes v1.34.3\n"},
      {"etcd --version", "etcd Version: 3.4.23\nGit SHA: none\n"}};
};

// Everything said, then "passed" or "failed".
std::string NodeReport(const Host& host, const NodeSettings& settings = {},
                       const std::vector<std::string>& ignored = {}) {
  std::string said;
  const auto say = [&](const std::string& line) { said += line + '\n'; };
  const Runner runner{ignored, [&](Severity, const std::string& line) { say(line); }};
  const bool passed = CheckNode(host, settings, runner, say);
  return said + (passed ? "passed" : "failed");
}

TEST(NodeChecks, AHostThatJustMeetsEveryLimitPassesInSilence) {
  EXPECT_EQ(NodeReport(FakeHost()), "passed");
}

TEST(NodeChecks, EachFaultGivesItsOwnOneFinding) {
  const struct {
    void (*spoil)(FakeHost&);
    std::string want;
  } cases[] = {
      {[](FakeHost& h) { h.cpus = 1; }, "[ERROR NumCPU]: only 1 CPU"},
      {[](FakeHost& h) { h.files["/proc/meminfo"] = "MemTotal: 1740799 kB"; },
       "[ERROR Mem]: the machine has 1699 MB"},
      {[](FakeHost& h) { h.files.erase("/proc/meminfo"); }, "[WARNING Mem]"},
      {[](FakeHost& h) { h.answers["is-active firewalld"] = "active"; }, "[WARNING Firewalld]"},
      {[](FakeHost& h) { h.files["/proc/swaps"] += "/swap file 1 0 -2\n"; }, "[WARNING Swap]"},
      {[](FakeHost& h) { h.files["/proc/sys/kernel/osrelease"] = "4.9.337"; }, "[ERROR Kernel]"},
      {[](FakeHost& h) { h.files.erase("/proc/sys/kernel/osrelease"); }, "[WARNING Kernel]"},
      {[](FakeHost& h) { h.files["/sys/fs/cgroup/cgroup.controllers"] = "cpuset pids"; },
       "[ERROR Cgroups]: cgroup controllers are missing: cpu, memory;"},
      {[](FakeHost& h) {
         h.files.erase("/sys/fs/cgroup/cgroup.controllers");
         h.files["/proc/cgroups"] =
             "#subsys_name hierarchy num_cgroups enabled\n"
             "cpuset 1 1 1\ncpu 2 9 1\nmemory 3 9 1\npids 4 9 1\nrdma 0 1 0\n";
       },
       "[WARNING Cgroups]: cgroups are v1"},
      {[](FakeHost& h) { h.files.erase("/proc/sys/net/bridge/bridge-nf-call-iptables"); },
       "[WARNING BridgeNetfilter]"},
      {[](FakeHost& h) { h.files["/proc/sys/net/ipv4/ip_forward"] = "0\n"; }, "[ERROR IPForward]"},
      {[](FakeHost& h) { h.files["/proc/sys/kernel/hostname"] = "my_pc"; }, "[ERROR Hostname]"},
      {[](FakeHost& h) { h.files["/proc/sys/kernel/hostname"] = "pc"; }, "[WARNING Hostname]"},
      {[](FakeHost& h) { h.absent = {"ip"}; },
       "[ERROR Programs]: ip is not on PATH; install the package iproute2"},
      {[](FakeHost& h) { h.answers.erase("plugins list"); },
       "[ERROR ContainerRuntime]: ctr failed"},
      {[](FakeHost& h) { h.answers["plugins list"] = "TYPE ID PLATFORMS STATUS\n"; },
       "[ERROR ContainerRuntime]: containerd's CRI plugin"},
      {[](FakeHost& h) { h.answers["kubelet --version"] = "v1.30.9"; },
       "[ERROR KubeletVersion]: kubelet 1.30 cannot serve kube-apiserver 1.34"},
      {[](FakeHost& h) { h.answers["kubelet --version"] = "v1.35.0"; }, "[ERROR KubeletVersion]"},
      {[](FakeHost& h) { h.answers["kubelet --version"] = "?"; }, "[ERROR KubeletVersion]"},
      {[](FakeHost& h) { h.answers.erase("kube-apiserver --version"); },
       "[WARNING KubeletVersion]"},
      {[](FakeHost& h) { h.answers["etcd --version"] = "etcd Version: 3.3.25"; },
       "[ERROR EtcdVersion]: the local etcd is 3.3"},
  };
  for (const auto& c : cases) {
    FakeHost host;
    c.spoil(host);
    const std::string report = NodeReport(host);
    EXPECT_TRUE(report.starts_with(c.want)) << report;
    EXPECT_EQ(report.substr(report.find('\n') + 1),
              c.want.starts_with("[ERROR") ? "failed" : "passed");
  }
}

TEST(NodeChecks, WithoutRootNothingElseRunsUnlessThatIsIgnored) {
  FakeHost host;
  host.root = false;
  host.cpus = 1;
  const std::string root = "IsPrivilegedUser]: a real node needs root; run this with sudo\n";
  const std::string cpu = "NumCPU]: only 1 CPU is available; give the machine at least 2\n";
  EXPECT_EQ(NodeReport(host), "[ERROR " + root + "failed");
  EXPECT_EQ(NodeReport(host, {}, {"isprivilegeduser"}),
            "[WARNING " + root + "[ERROR " + cpu + "failed");
  EXPECT_EQ(NodeReport(host, {}, {"ALL"}), "[WARNING " + root + "[WARNING " + cpu + "passed");
}

TEST(NodeChecks, AMisspeltNameIgnoresNothingAndIsPointedOut) {
  FakeHost host;
  host.root = false;
  const std::string remedy = "; give --ignore-preflight-errors the name that follows ERROR\n";
  EXPECT_EQ(NodeReport(host, {}, {"Root", "PORT-80", "Port-http"}),
            "[ERROR IsPrivilegedUser]: a real node needs root; run this with sudo\n"
            "[WARNING IgnoreList]: no check is named \"Root\"" +
                remedy + "[WARNING IgnoreList]: no check is named \"Port-http\"" + remedy +
                "failed");
}

TEST(NodeChecks, TheNameOfEveryCheckMayBeIgnored) {
  const FakeHost host;
  const NodeSettings settings{.ports = {6443}};
  std::vector<std::string> names{"IsPrivilegedUser",  "ImagePull", "APIServer",
                                 "KubernetesVersion", "RBAC",      "BuiltInController"};
  for (const std::vector<Check>& checks :
       {SystemChecks(host, settings), ComponentChecks(host, settings, {}),
        LocalChecks({}, {}, {}, {})}) {
    for (const Check& check : checks) names.push_back(check.name);
  }
  EXPECT_EQ(NodeReport(host, {}, names), "passed");
}

TEST(NodeChecks, ATakenPortIsReportedOnce) {
  const auto port = static_cast<uint16_t>(kube::test::FreePort());
  const kube::test::Stream holder(kube::test::ListenOn(port));
  const std::string report = NodeReport(FakeHost(), {.ports = {port, port}});
  EXPECT_TRUE(report.starts_with("[ERROR Port-" + std::to_string(port))) << report;
  EXPECT_EQ(report.substr(report.find('\n') + 1), "failed");
}

TEST(NodeChecks, EtcdsCertificatesAreCheckedIfAnyMemberUsesThem) {
  const kube::test::TempDir folder;
  NodeSettings settings{.etcd = {.ca_file = folder / "absent"}};
  EXPECT_TRUE(NodeReport(FakeHost(), settings).starts_with("[WARNING ExternalEtcdCertificates]"));

  const std::string nobody = kube::test::LoopbackAddress(kube::test::FreePort());
  settings.etcd.endpoints = {"http://" + nobody, "https://" + nobody};
  EXPECT_TRUE(NodeReport(FakeHost(), settings).starts_with("[ERROR ExternalEtcdCertificates]"));
}

TEST(NodeChecks, AnInterruptEndsThePullsAndBlamesNoImage) {
  std::stop_source interrupt;
  std::string said;
  const Runner runner{.report = [&](Severity, const std::string& line) { said += line; },
                      .stop = interrupt.get_token()};
  EXPECT_FALSE(
      CheckNode(FakeHost(), {.images = {"team/a", "team/b"}}, runner, [&](const std::string& line) {
        said += line;
        interrupt.request_stop();
      }));
  EXPECT_EQ(said, "Pulling docker.io/team/a:latest");
}

TEST(NodeChecks, ReportsEveryLeftoverAndNoAbsentPathOrEmptyFolder) {
  const kube::test::TempDir folder;
  std::filesystem::create_directory(folder / "empty");
  const std::string file = folder.Write("line\nbreak", "");
  const std::string remedy = "; move it away, if no cluster still uses it\n";
  EXPECT_EQ(NodeReport(FakeHost(),
                       {.clean_paths = {folder / "absent", folder / "empty", file, folder / ""}}),
            "[ERROR Leftovers]: " + folder / "line\\nbreak exists" + remedy +
                "[ERROR Leftovers]: " + folder / " is not empty" + remedy + "failed");
}

TEST(NodeChecks, ImagesWaitForTheOtherChecksToPass) {
  FakeHost host;
  const NodeSettings settings{.images = {"here", "new"}};
  EXPECT_EQ(NodeReport(host, settings),
            "Already present: docker.io/library/here:latest\n"
            "Pulling docker.io/library/new:latest\npassed");
  host.cpus = 1;
  EXPECT_EQ(NodeReport(host, settings).find("docker.io"), std::string::npos);
}

TEST(FullImageName, CompletesANameAsTheKubeletDoes) {
  const std::pair<const char*, const char*> cases[] = {
      {"nginx", "docker.io/library/nginx:latest"},
      {"nginx:1.27", "docker.io/library/nginx:1.27"},
      {"docker.io/nginx", "docker.io/library/nginx:latest"},
      {"team/app:1.2", "docker.io/team/app:1.2"},
      {"localhost/app", "localhost/app:latest"},
      {"registry:5000/app", "registry:5000/app:latest"},
      {"example.com/a/b:1@sha256:00", "example.com/a/b@sha256:00"},
      {"app@sha256:00", "docker.io/library/app@sha256:00"},
  };
  for (const auto& [given, want] : cases) EXPECT_EQ(FullImageName(given), want);
}

}  // namespace
}  // namespace deployment_controller::preflight

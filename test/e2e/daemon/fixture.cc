#include "test/e2e/daemon/fixture.h"

#include <csignal>
#include <iostream>

namespace kube::test {
namespace {

std::string NextNamespace() {
  static int tests = 0;
  return "test-" + std::to_string(++tests);
}

ControlPlane& PlaneWithNode() {
  static ControlPlane plane;
  static bool has_node = false;
  if (!std::exchange(has_node, true)) plane.StartNode();
  return plane;
}

ControlPlane& PlaneWithoutNode() {
  static ControlPlane plane;
  return plane;
}

}  // namespace

Stopwatch::~Stopwatch() {
  const auto elapsed =
      std::chrono::round<std::chrono::milliseconds>(SystemClock().Steady() - start_);
  std::cout << "[ MEASURED ] " << what_ << ": " << elapsed.count() << " ms\n";
}

DaemonTest::DaemonTest(ControlPlane& shared)
    : plane(shared),
      tenant(plane, NextNamespace()),
      account(CreateDaemonAccount(plane, tenant.ns())) {}

void DaemonTest::TearDown() {
  built_in_.clear();
  for (Daemon& daemon : daemons_) {
    // Whatever the test did to it, a daemon that it left running must still end in good order.
    if (!daemon.WasSeenToEnd()) {
      daemon.Signal(SIGCONT);
      EXPECT_EQ(daemon.Terminate(), 0);
    }
    if (HasFailure())
      std::cerr << "The log of daemon " << daemon.pid() << ":\n" << daemon.LogTail();
  }
  tenant.Clear();
}

Daemon& DaemonTest::Launch(const Account& as, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"--namespace=" + tenant.ns(), "--leader-elect=false", "-v=2"});
  return daemons_.emplace_back(plane, as, flags);
}

Daemon& DaemonTest::StartDaemon(const std::vector<std::string>& flags) {
  Daemon& daemon = Launch(account, flags);
  daemon.AwaitReady();
  return daemon;
}

Process& DaemonTest::StartBuiltIn() {
  return built_in_.emplace_back(plane.ControllerManager("deployment"),
                                plane.folder() / "built-in.log");
}

std::vector<std::string> DaemonTest::WorkloadWrites(const Account& by) const {
  std::vector<std::string> lines;
  for (const AuditedWrite& write : plane.WritesBy(by)) {
    if (write.resource.starts_with("deployments") || write.resource.starts_with("replicasets")) {
      lines.push_back(write.verb + " " + write.resource + " " + write.name);
    }
  }
  return lines;
}

ClusterTest::ClusterTest() : DaemonTest(PlaneWithNode()) {}

void ClusterTest::Deploy(const std::string& name, int replicas, std::string_view extra) const {
  tenant.Create(name, replicas, "app:1", extra);
  tenant.AwaitComplete(name);
}

ApiserverTest::ApiserverTest() : DaemonTest(PlaneWithoutNode()) {}

void ApiserverTest::RequestWork() {
  if (canary_size_++ == 0) return tenant.Create("canary", canary_size_);
  tenant.Scale("canary", canary_size_);
}

void ApiserverTest::AwaitWorkDone() const {
  tenant.AwaitSizes("canary", {{"app:1", canary_size_}});
  tenant.AwaitObserved("canary");
}

void ApiserverTest::ExpectToWork() {
  RequestWork();
  AwaitWorkDone();
}

}  // namespace kube::test

#pragma once

#include <gtest/gtest.h>

#include <list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "test/support/cluster/control_plane.h"
#include "test/support/cluster/daemon.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/mentions.h"
#include "test/support/cluster/tenant.h"

namespace kube::test {

using std::chrono::seconds;

inline constexpr std::string_view kProgressing = "Progressing";
inline constexpr std::string_view kStalled = "deployment-controller.io/Stalled";
inline constexpr std::string_view kLastGoodRevision = "deployment-controller.io/LastGoodRevision";
inline constexpr std::string_view kLastFailure = "deployment-controller.io/LastFailure";
inline constexpr const char* kTimedOut = "ProgressDeadlineExceeded";

// Images that ask sim-kubelet for trouble.
inline constexpr const char* kUnpullable = "pull-error:1";
inline constexpr const char* kCrashing = "crash-loop:1";
inline constexpr const char* kWithoutVolume = "volume-error:1";
inline constexpr const char* kSlowToStop = "slow-stop:1";

// How long a test watches for something that must not happen. A slow machine can only hide a
// failure in that time, and never cause one.
inline constexpr seconds kQuietPeriod{2};

// A test brings this with the change that is to fail, so that its healthy rollouts have time.
inline constexpr std::string_view kShortDeadline = R"({"spec": {"progressDeadlineSeconds": 2}})";

// Prints how long it lived. The figure is for people: no test fails on it.
class Stopwatch {
 public:
  explicit Stopwatch(std::string what) : what_(std::move(what)) {}
  ~Stopwatch();

 private:
  std::string what_;
  SteadyTime start_ = SystemClock().Steady();
};

// A test of the real program, in a namespace of its own on a control plane that tests share.
class DaemonTest : public ::testing::Test {
 protected:
  explicit DaemonTest(ControlPlane& shared);
  void TearDown() override;

  // A daemon confined to this namespace and without leader election, unless `flags` say otherwise.
  Daemon& Launch(const Account& as, std::vector<std::string> flags = {});
  // The same as `account`, and ready.
  Daemon& StartDaemon(const std::vector<std::string>& flags = {});

  // kube-controller-manager's own Deployment controller.
  Process& StartBuiltIn();

  // Attempts on Deployments and ReplicaSets, each as "verb resource name".
  std::vector<std::string> WorkloadWrites(const Account& by) const;

  ControlPlane& plane;
  const Tenant tenant;
  const Account account;  // With the rights of manage mode.

 private:
  std::list<Daemon> daemons_;
  std::list<Process> built_in_;
};

// ReplicaSets get pods, and pods run.
class ClusterTest : public DaemonTest {
 protected:
  ClusterTest();

  // Creates a Deployment of app:1, and waits until it is complete.
  void Deploy(const std::string& name, int replicas, std::string_view extra = "{}") const;
};

// Nothing acts on ReplicaSets, so any size is harmless, and the apiserver may be restarted.
class ApiserverTest : public DaemonTest {
 protected:
  ApiserverTest();

  // Gives the Deployment "canary" a size that it never had.
  void RequestWork();
  void AwaitWorkDone() const;
  void ExpectToWork();

 private:
  int canary_size_ = 0;
};

}  // namespace kube::test

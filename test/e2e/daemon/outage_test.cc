// An apiserver that comes late, restarts, or returns with older data.

#include <set>
#include <sstream>

#include "test/e2e/daemon/fixture.h"

namespace kube::test {
namespace {

// The errors that a log gives in the same words more than once.
std::vector<std::string> RepeatedErrors(const std::string& log) {
  std::set<std::string> seen;
  std::vector<std::string> repeated;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::string message = line.substr(line.find(']') + 1);
    if (line.starts_with('E') && !seen.insert(message).second) repeated.push_back(message);
  }
  return repeated;
}

class Outage : public ApiserverTest {
 protected:
  static void ExpectAliveButUnready(const Daemon& daemon) {
    EXPECT_TRUE(Eventually([&] {
      const HttpReply readiness = daemon.Get("/readyz");
      return readiness.status == 503 && Mentions(readiness.body, "deployments");
    })) << daemon.Get("/readyz").body;
    EXPECT_EQ(daemon.Get("/healthz").status, 200);
  }

  void ExpectRecovery(Daemon& daemon) {
    plane.StartApiserver();
    const Stopwatch stopwatch("back at work after the apiserver's return");
    ExpectToWork();
    daemon.AwaitReady();
  }
};

TEST_F(Outage, WaitsForALateApiserver) {
  plane.StopApiserver();
  Daemon& daemon = Launch(account, {"--leader-elect=true"});
  ExpectAliveButUnready(daemon);

  Await("a count", [&] { return Mentions(daemon.Log(), " times)"); });
  EXPECT_EQ(RepeatedErrors(daemon.Log()), std::vector<std::string>());
  ExpectRecovery(daemon);
}

TEST_F(Outage, SurvivesARestartAndThenARestoreOfOlderData) {
  Daemon& daemon = StartDaemon();
  ExpectToWork();

  plane.StopApiserver();
  plane.SaveEtcd();
  ExpectAliveButUnready(daemon);
  ExpectRecovery(daemon);

  // The daemon's versions must end far ahead of those that the restored server will reach.
  for (int edit = 0; edit < 150; ++edit) RequestWork();
  tenant.Create("forgotten", 1);
  tenant.AwaitObserved("forgotten");
  AwaitWorkDone();

  plane.StopApiserver();
  plane.RestoreEtcd();
  ExpectRecovery(daemon);
  EXPECT_TRUE(Eventually([&] {
    return daemon.Metric("deployment_controller_cache_objects", R"(resource="deployments")") == 1;
  }));
  ExpectToWork();
}

}  // namespace
}  // namespace kube::test

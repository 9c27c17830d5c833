// Leader election between real processes.

#include <csignal>

#include "test/e2e/daemon/fixture.h"
#include "test/support/cluster/fault_proxy.h"
#include "test/support/cluster/recording.h"

namespace kube::test {
namespace {

class Failover : public ApiserverTest {
 protected:
  static bool Leads(const Daemon& daemon) {
    return daemon.Metric("leader_election_master_status") == 1;
  }

  // The durations are the defaults, so the times that these tests print are those of production.
  Daemon& StartLeader(std::vector<std::string> flags = {}) {
    flags.emplace_back("--leader-elect=true");
    Daemon& leader = StartDaemon(flags);
    ExpectToWork();
    return leader;
  }

  Daemon& StartStandby(std::vector<std::string> flags = {}) {
    flags.emplace_back("--leader-elect=true");
    Daemon& standby = Launch(second, flags);
    standby.AwaitReady();
    return standby;
  }

  void ExpectTakeOver(const Daemon& standby, const std::string& cause) {
    const Stopwatch stopwatch("the standby works after " + cause);
    ExpectToWork();
    EXPECT_TRUE(Leads(standby));
  }

  const Account second = CreateDaemonAccount(plane, tenant.ns());
  const client::Target lease{kLeases, tenant.ns(), "deployment-controller"};
};

TEST_F(Failover, AStandbyIsHealthyAndIdleUntilTheLeaderStepsDown) {
  Daemon& leader = StartLeader();
  const Daemon& standby = StartStandby();
  ExpectToWork();
  EXPECT_TRUE(Leads(leader));
  EXPECT_FALSE(Leads(standby));
  EXPECT_EQ(standby.Get("/healthz").status, 200);
  EXPECT_EQ(plane.WritesBy(second).size(), 0);

  Recording leases(plane.api(), {kLeases, tenant.ns()});
  EXPECT_EQ(leader.Terminate(), 0);
  ExpectTakeOver(standby, "SIGTERM");
  EXPECT_TRUE(std::ranges::any_of(leases.States(), [](const std::vector<Json>& state) {
    return TextAt(state.at(0), "/spec/holderIdentity").empty();
  })) << "the Lease was left to expire";
}

TEST_F(Failover, AStandbyOutwaitsAKilledLeader) {
  Daemon& leader = StartLeader();
  const Daemon& standby = StartStandby();
  leader.Kill();
  ExpectTakeOver(standby, "SIGKILL");
  EXPECT_EQ(NumberAt(plane.api().Get(lease), "/spec/leaseTransitions"), 1);
}

TEST_F(Failover, AFrozenLeaderWakesUpToExitAndNotToWrite) {
  Daemon& leader = StartLeader();
  const Daemon& standby = StartStandby();
  leader.Signal(SIGSTOP);
  ExpectTakeOver(standby, "SIGSTOP");

  // The change that the standby has just handled is still waiting in the old leader's socket.
  const std::vector<std::string> writes = WorkloadWrites(account);
  leader.Signal(SIGCONT);
  EXPECT_EQ(leader.Wait(), 1);
  EXPECT_EQ(WorkloadWrites(account), writes);
  EXPECT_TRUE(Leads(standby));
}

TEST_F(Failover, ALeaderThatIsCutOffExits) {
  FaultProxy proxy(plane);
  Daemon& leader = StartLeader({"--master=" + proxy.url()});
  const Daemon& standby = StartStandby();
  proxy.Inject({{".", Fault::Kind::kBlackHole, "", Fault::kAlways}});
  proxy.CutConnections();
  ExpectTakeOver(standby, "a partition");
  EXPECT_EQ(leader.Wait(), 1);
}

TEST_F(Failover, ALeaderThatReachesAllButItsLeaseLeavesTheWorkToItsSuccessor) {
  FaultProxy proxy(plane);
  Daemon& leader = StartLeader({"--master=" + proxy.url()});
  const Daemon& standby = StartStandby();
  proxy.Inject({{"/leases", Fault::Kind::kBlackHole, "", Fault::kAlways}});
  Await("the election", [&] { return Leads(standby); });

  const std::vector<std::string> writes = WorkloadWrites(account);
  ExpectToWork();
  EXPECT_EQ(leader.Wait(), 1);
  EXPECT_EQ(WorkloadWrites(account), writes);
}

TEST_F(Failover, ALeaderOutlastsAFewFailedRenewals) {
  constexpr const char* kRenewals = "^PUT .*/leases/";
  FaultProxy proxy(plane);
  Daemon& leader = StartLeader({"--master=" + proxy.url()});
  proxy.Inject({{kRenewals, Fault::Kind::kAnswer, FormatReply(429, "Retry-After: 1\r\n", "wait")},
                {kRenewals, Fault::Kind::kAnswer, FormatReply(502, "", "<h1>Bad Gateway</h1>")},
                {kRenewals, Fault::Kind::kLoseReply}});
  Await("every fault to strike", [&] { return proxy.Spent(); });

  leader.AwaitReady();
  ExpectToWork();
  EXPECT_TRUE(Leads(leader));
}

TEST_F(Failover, ANewLeaderDoesNotActOnWhatItKnewBeforeItsElection) {
  Json held = Json::parse(R"({"spec": {"holderIdentity": "test", "leaseDurationSeconds": 3600}})");
  held["metadata"]["name"] = lease.name;
  plane.api().Create({kLeases, tenant.ns()}, held);
  tenant.Create("withdrawn", 1);

  FaultProxy proxy(plane);
  proxy.Inject({{"(deployments|replicasets).*watch=", Fault::Kind::kSilence, "", Fault::kAlways}});
  const Daemon& standby = StartStandby({"--master=" + proxy.url(), "--watch-idle-timeout=3s"});
  plane.api().Delete({kDeployments, tenant.ns(), "withdrawn"});
  plane.api().MergePatch(lease, Json::parse(R"({"spec": {"holderIdentity": ""}})"));
  Await("the election", [&] { return Leads(standby); });

  proxy.Heal();
  ExpectToWork();
  EXPECT_EQ(tenant.ReplicaSets("withdrawn").size(), 0);
}

}  // namespace
}  // namespace kube::test

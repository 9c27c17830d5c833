#include "kube/leaderelection/internal/candidate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>

#include "kube/util/error_handlers.h"
#include "test/unit/leaderelection/fake_lease_server.h"

namespace kube::leaderelection {
namespace {

using namespace std::chrono_literals;
using Fate = FakeLeaseServer::Fate;

struct Replica {
  Replica(const std::string& identity, FakeLeaseServer& server, const Clock& clock)
      : candidate(server.Connect([this](bool write) { return network(write); }),
                  {.ns = "ns", .name = "lock", .identity = identity},
                  {.on_started_leading = [this] { told += "started;"; },
                   .on_stopped_leading = [this](const Error& why) { told += why.message + ';'; },
                   .on_new_leader = [this](const std::string& who) { told += who + " leads;"; }},
                  clock),
        wakes(clock.Steady()) {}

  bool Leads() const { return candidate.IsLeader(); }
  void Freeze() { wakes = SteadyTime::max(); }

  FakeLeaseServer::Network network = [](bool) { return Fate::kAnswered; };
  std::string told;
  internal::Candidate candidate;
  SteadyTime wakes;
};

class CandidateTest : public testing::Test {
 protected:
  ~CandidateTest() override { SetErrorHandlers(handlers_); }

  Replica& Join(const std::string& identity) {
    Replica& replica = replicas_.emplace_back(identity, server_, clock_);
    Run(0s);
    return replica;
  }

  // Steps each replica when it asked to be, and checks that no two lead.
  void Run(Duration span) {
    const SteadyTime end = clock_.Steady() + span;
    while (true) {
      Replica& next = *std::ranges::min_element(replicas_, {}, &Replica::wakes);
      clock_.Advance(std::max(std::min(next.wakes, end) - clock_.Steady(), Duration(0)));
      if (next.wakes > end) return;
      const std::optional<Duration> rest = next.candidate.Step({});
      next.wakes = rest ? clock_.Steady() + *rest : SteadyTime::max();
      ASSERT_LE(std::ranges::count_if(replicas_, &Replica::Leads), 1);
    }
  }

  ManualClock clock_;
  FakeLeaseServer server_;
  std::list<Replica> replicas_;

 private:
  std::vector<ErrorHandler> handlers_ = SetErrorHandlers({});
};

TEST_F(CandidateTest, TheFirstLeadsAndRenewsWithOneRequestAPeriod) {
  Replica& a = Join("a");
  const Replica& b = Join("b");
  int requests = 0;
  a.network = [&](bool) { return ++requests, Fate::kAnswered; };
  Run(60s);
  EXPECT_TRUE(a.Leads());
  EXPECT_EQ(requests, 30);
  EXPECT_EQ(a.told, "started;");
  EXPECT_EQ(b.told, "a leads;");
  EXPECT_EQ(server_.At("/spec/leaseDurationSeconds"), "15");
  EXPECT_EQ(server_.At("/spec/leaseTransitions"), "0");
}

TEST_F(CandidateTest, AStandbyTakesAReleasedLeaseWithinASecond) {
  Replica& a = Join("a");
  Replica& b = Join("b");
  a.candidate.Resign();
  a.Freeze();
  EXPECT_EQ(a.told, "started;resigned from Lease ns/lock;");
  EXPECT_EQ(server_.At("/spec/holderIdentity"), R"("")");
  Run(1s);
  EXPECT_TRUE(b.Leads());
  EXPECT_EQ(server_.At("/spec/leaseTransitions"), "1");
}

TEST_F(CandidateTest, AStandbyThatResignsReleasesNothing) {
  Join("a");
  Join("b").candidate.Resign();
  EXPECT_EQ(server_.At("/spec/holderIdentity"), R"("a")");
}

TEST_F(CandidateTest, ANewcomerWaitsOutTheRecordsOwnDurationWhateverItsTimesSay) {
  server_.Patch(R"({"spec": {"holderIdentity": "old", "leaseDurationSeconds": 40,
                             "renewTime": "1999-01-01T00:00:00.000000Z"}})");
  const Replica& a = Join("a");
  Run(20s);
  server_.Patch(R"({"metadata": {"labels": {"edited": "yes"}}, "spec": {"future": [1]}})");
  Run(20s - 1ns);
  EXPECT_FALSE(a.Leads());
  Run(1ns);
  EXPECT_TRUE(a.Leads());
  EXPECT_EQ(server_.At("/metadata/labels/edited"), R"("yes")");
  EXPECT_EQ(server_.At("/spec/future"), "[1]");
}

TEST_F(CandidateTest, AFrozenLeaderStopsLeadingAndWritesNothingWhenItThaws) {
  Replica& a = Join("a");
  const Replica& b = Join("b");
  a.Freeze();
  Run(10s - 1ns);
  EXPECT_TRUE(a.Leads());
  Run(1ns);
  EXPECT_FALSE(a.Leads());
  Run(5s);
  EXPECT_TRUE(b.Leads());

  a.network = [](bool) { return ADD_FAILURE() << "sent a request", Fate::kRefused; };
  EXPECT_EQ(a.candidate.Step({}), std::nullopt);
  EXPECT_EQ(a.told, "started;Lease ns/lock was not renewed within 10s;");
}

TEST_F(CandidateTest, TheDeadlineCountsFromWhenARenewalWasSent) {
  Replica& a = Join("a");
  a.network = [&](bool) { return clock_.Advance(3s), Fate::kAnswered; };
  a.candidate.Step({});
  clock_.Advance(7s - 1ns);
  EXPECT_TRUE(a.Leads());
  clock_.Advance(1ns);
  EXPECT_FALSE(a.Leads());
}

TEST_F(CandidateTest, ALeaderOutlastsAShortOutageButNotALongOne) {
  Replica& a = Join("a");
  const FakeLeaseServer::Network healthy = a.network;
  const auto cut_off = [](bool) { return Fate::kRefused; };
  a.network = cut_off;
  Run(8s);
  a.network = healthy;
  Run(1s);
  a.network = cut_off;
  Run(9s);
  EXPECT_EQ(a.told, "started;");
  Run(1s);
  EXPECT_EQ(a.told,
            "started;Lease ns/lock was not renewed within 10s: read Lease ns/lock: connection "
            "reset;");
}

TEST_F(CandidateTest, LostRepliesAndRepeatedRequestsDeposeNobody) {
  for (const Fate fate : {Fate::kReplyLost, Fate::kSentTwice}) {
    server_.Delete();
    replicas_.clear();
    Replica& a = replicas_.emplace_back("a", server_, clock_);
    a.network = [=](bool write) { return write ? fate : Fate::kAnswered; };
    Run(60s);
    EXPECT_TRUE(a.Leads());
    EXPECT_EQ(a.told, "started;");
  }
}

TEST_F(CandidateTest, ALeaderYieldsAtOnceToAnotherHolder) {
  const Replica& a = Join("a");
  server_.Patch(R"({"spec": {"holderIdentity": "b"}})");
  Run(2s);
  EXPECT_FALSE(a.Leads());
  EXPECT_EQ(a.told, "started;b leads;Lease ns/lock is now held by b;");
  EXPECT_EQ(server_.At("/spec/holderIdentity"), R"("b")");
}

TEST_F(CandidateTest, ADeletedLeaseIsMadeAgainByItsLeader) {
  const Replica& a = Join("a");
  Join("b");
  server_.Delete();
  Run(60s);
  EXPECT_TRUE(a.Leads());
}

TEST_F(CandidateTest, NoTwoLeadOnABadNetworkAndOneLeadsOnceItHeals) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    bool healed = false;
    server_.Delete();
    replicas_.clear();
    for (int i = 0; i < 6; ++i) {
      Replica& replica = Join(std::to_string(i));
      replica.network = [&](bool) {
        if (healed) return Fate::kAnswered;
        clock_.Advance(1ms * (dice() % 400));
        return static_cast<Fate>(dice() % 4);
      };
      Run(1s * (dice() % 20));
      for (Replica& each : replicas_) {
        if (each.Leads() && each.wakes != SteadyTime::max()) each.wakes += 1s * (dice() % 20);
      }
    }
    healed = true;
    Join("last");
    Run(60s);
    ASSERT_EQ(std::ranges::count_if(replicas_, &Replica::Leads), 1);
  }
}

TEST_F(CandidateTest, ReportsALeaseThatItCannotWriteUntilItCan) {
  Replica& a = replicas_.emplace_back("a", server_, clock_);
  a.network = [](bool write) { return write ? Fate::kRefused : Fate::kAnswered; };
  Run(5s);
  EXPECT_EQ(a.candidate.failure().value().message, "write Lease ns/lock: connection reset");
  a.network = [](bool) { return Fate::kAnswered; };
  Run(1s);
  EXPECT_FALSE(a.candidate.failure());
}

TEST_F(CandidateTest, ALostRaceIsNoFailure) {
  Replica& a = replicas_.emplace_back("a", server_, clock_);
  a.network = [&](bool write) {
    if (write) server_.Patch(R"({"spec": {"holderIdentity": "b"}})");
    return Fate::kAnswered;
  };
  Run(0s);
  EXPECT_EQ(a.told, "b leads;");
  EXPECT_FALSE(a.candidate.failure());
}

TEST_F(CandidateTest, AReleaseReadsOnlyAfterAConflict) {
  for (const bool edited : {false, true}) {
    replicas_.clear();
    Replica& a = Join("a");
    if (edited) server_.Patch(R"({"metadata": {"labels": {"edited": "yes"}}})");
    std::string requests;
    a.network = [&](bool write) { return requests += write ? "PUT " : "GET ", Fate::kAnswered; };
    a.candidate.Resign();
    EXPECT_EQ(requests, edited ? "PUT GET PUT " : "PUT ");
    EXPECT_EQ(server_.At("/spec/holderIdentity"), R"("")");
  }
}

}  // namespace
}  // namespace kube::leaderelection

// What a network, a balancer or an overloaded apiserver does to requests.

#include "test/e2e/daemon/fixture.h"
#include "test/support/cluster/fault_proxy.h"

namespace kube::test {
namespace {

using enum Fault::Kind;

constexpr const char* kCreates = "^POST .*/replicasets";
constexpr const char* kPatches = "^PATCH .*/(deployments|replicasets)/";

std::string StatusReply(int code, const std::string& reason) {
  const Json status = {{"kind", "Status"}, {"apiVersion", "v1"}, {"status", "Failure"},
                       {"code", code},     {"reason", reason},   {"message", "injected"}};
  return FormatReply(code, "Content-Type: application/json\r\n", status.dump());
}

// Two of each kind of request get the same reply.
std::vector<Fault> AnswerEverything(const std::string& reply) {
  std::vector<Fault> faults;
  for (const char* requests : {kLists, kWatches, kCreates, kPatches}) {
    faults.push_back({requests, kAnswer, reply, 2});
  }
  return faults;
}

struct Weather {
  const char* name;
  std::vector<Fault> faults;
};

void PrintTo(const Weather& weather, std::ostream* out) { *out << weather.name; }

std::vector<Weather> EveryKindOfFault() {
  return {
      {"TooManyRequests", AnswerEverything(FormatReply(429, "Retry-After: 1\r\n", "slow down"))},
      {"BalancerPage",
       AnswerEverything(FormatReply(502, "Content-Type: text/html\r\n", "<h1>Bad Gateway</h1>"))},
      {"LoginPage",
       AnswerEverything(FormatReply(200, "Content-Type: text/html\r\n", "<h1>Sign in</h1>"))},
      {"ServerError", AnswerEverything(StatusReply(500, "InternalError"))},
      {"Forbidden", AnswerEverything(StatusReply(403, "Forbidden"))},
      {"ConnectionDropped", AnswerEverything("")},
      // Three lists at the start, and one for each watch.
      {"WatchTooOld", ExpireWatches(3, 6)},
      {"ContinueTokenExpired",
       {{"continue=", kAnswer, StatusReply(410, "Expired")},
        {"limit=[0-9]+", kRewrite, "limit=1", Fault::kAlways}}},
      {"Truncated", {{kLists, kTruncate, "", 3}, {kWatches, kTruncate, "", 3}}},
      {"Garbled", {{kLists, kGarble, "", 3}, {kWatches, kGarble, "", 3}}},
      {"SilentWatch", {{kWatches, kSilence, "", 3}}},
      {"LostReplies", {{kCreates, kLoseReply, "", 2}, {kPatches, kLoseReply, "", 4}}},
      {"SentTwice", {{kCreates, kSendTwice, "", 2}, {kPatches, kSendTwice, "", 4}}},
  };
}

class Network : public ApiserverTest {
 protected:
  Daemon& StartBehindProxy() {
    return StartDaemon({"--master=" + proxy.url(), "--watch-idle-timeout=2s"});
  }

  FaultProxy proxy{plane};
};

class NetworkFault : public Network, public ::testing::WithParamInterface<Weather> {};

TEST_P(NetworkFault, LosesNoWorkAndDoublesNone) {
  tenant.Create("neighbour", 1);
  RequestWork();
  proxy.Inject(GetParam().faults);
  Daemon& daemon = StartBehindProxy();
  Await("every fault to strike", [&] {
    ExpectToWork();
    return proxy.Spent();
  });

  ExpectToWork();
  tenant.AwaitSizes("neighbour", {{"app:1", 1}});
  EXPECT_EQ(plane.api().List({kReplicaSets, tenant.ns()}).size(), 2);
  EXPECT_EQ(NumberAt(tenant.Deployment("canary"), "/status/collisionCount"), 0);
  daemon.AwaitReady();
}

INSTANTIATE_TEST_SUITE_P(Network, NetworkFault, ::testing::ValuesIn(EveryKindOfFault()),
                         ::testing::PrintToStringParamName());

TEST_F(Network, ADeletionThatNoWatchSawIsFoundByTheNextList) {
  StartBehindProxy();
  ExpectToWork();

  proxy.Inject({{kWatches, kAnswer, StatusReply(410, "Expired"), Fault::kAlways},
                {kLists, kAnswer, "", Fault::kAlways}});
  proxy.CutConnections();
  plane.api().Delete(
      {kReplicaSets, tenant.ns(), TextAt(tenant.ReplicaSets("canary").front(), "/metadata/name")});
  proxy.Inject({{kWatches, kAnswer, StatusReply(410, "Expired"), Fault::kAlways}});
  AwaitWorkDone();
}

}  // namespace
}  // namespace kube::test

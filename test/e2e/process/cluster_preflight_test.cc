#include <csignal>
#include <memory>
#include <nlohmann/json.hpp>

#include "test/e2e/process/invocation.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/fault_proxy.h"
#include "test/support/cluster/http_server.h"
#include "test/support/cluster/tenant.h"

namespace kube::test {
namespace {

class ClusterPreflight : public testing::Test {
 protected:
  static void SetUpTestSuite() { plane = std::make_unique<ControlPlane>(); }
  static void TearDownTestSuite() { plane.reset(); }

  void TearDown() override { EXPECT_TRUE(Probes().empty()); }

  static std::vector<Json> Probes() { return plane->api().List({kDeployments, "default"}); }

  static std::string Refusal(int status) { return FormatReply(status, "", "no"); }

  static Command Preflight(const std::string& kubeconfig, const Words& flags = {}) {
    return Controller({"preflight", "--kubeconfig=" + kubeconfig, "--metrics-bind-address=0"},
                      flags);
  }

  static Outcome AsAdmin(const Words& flags = {}) {
    return RunToEnd(Preflight(plane->admin_kubeconfig(), flags));
  }

  static inline std::unique_ptr<ControlPlane> plane;
};

TEST_F(ClusterPreflight, FindsTheBuiltInControllerOnlyWhileItRuns) {
  const Tenant tenant(*plane, "once-managed");
  tenant.Create("web", 0);
  Process built_in(plane->ControllerManager("deployment"), plane->folder() / "built-in.log");
  Await("the built-in controller",
        [&] { return NumberAt(tenant.Deployment("web"), "/status/observedGeneration") > 0; });

  const Outcome rivalled = AsAdmin();
  EXPECT_EQ(rivalled.exit_code, 1);
  EXPECT_TRUE(Mentions(rivalled.err,
                       "[ERROR BuiltInController]: another Deployment controller is active: "
                       "kube-controller-manager"));
  EXPECT_EQ(AsAdmin({"--ignore-preflight-errors=builtincontroller"}).exit_code, 0);
  EXPECT_EQ(AsAdmin({"--mode=observe"}).err, "");
  EXPECT_TRUE(plane->api().List({kReplicaSets, "default"}).empty());
  EXPECT_FALSE(Mentions(tenant.Kubectl({"get", "events", "--all-namespaces"}), "preflight"));

  built_in.Kill();
  const Outcome alone = AsAdmin({"--namespace=" + tenant.ns()});
  EXPECT_EQ(alone.exit_code, 0);
  EXPECT_EQ(alone.err, "");
  EXPECT_EQ(plane->api().List({kDeployments, tenant.ns()}).size(), 1U);
}

TEST_F(ClusterPreflight, OurOwnDaemonIsNoRival) {
  Daemon ours(*plane, CreateDaemonAccount(*plane, "default"), {});
  ours.AwaitReady();
  EXPECT_EQ(AsAdmin().err, "");
}

TEST_F(ClusterPreflight, FindsARivalThatOurOwnDaemonOutrunsAtFirst) {
  const auto answered_by = [](const std::string& manager, int times) {
    const std::string probe = R"({"metadata": {"managedFields": [{"manager": ")" + manager +
                              R"(", "fieldsV1": {"f:status": {"f:observedGeneration": {}}}}]}})";
    return Fault{"^GET .*/deployments/", Fault::Kind::kAnswer, FormatReply(200, "", probe), times};
  };
  FaultProxy proxy(*plane);
  proxy.Inject({answered_by("deployment-controller", 4), answered_by("k3s", 1)});
  const Outcome outcome = AsAdmin({"--master=" + proxy.url()});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_TRUE(Mentions(outcome.err, "another Deployment controller is active: k3s"));
}

TEST_F(ClusterPreflight, DeletesItsProbeWhenInterrupted) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const TempDir scratch;
    Command command = Preflight(plane->admin_kubeconfig());
    // The tests themselves may run under nohup.
    command.argv.insert(command.argv.begin(), {"env", "--default-signal=HUP"});
    Process preflight(command, scratch / "log");
    Await("the probe", [] { return !Probes().empty(); });
    preflight.Signal(signal);
    EXPECT_EQ(preflight.Wait(), 1);
    EXPECT_EQ(preflight.Log(), "[preflight] Interrupted\n");
    EXPECT_TRUE(Probes().empty());
  }
}

TEST_F(ClusterPreflight, DeletesItsProbeThroughLostRepliesAndPassingFailures) {
  FaultProxy proxy(*plane);
  // To the client, the 404 looks like a create that the server has not finished yet.
  proxy.Inject({{"^POST .*/deployments", Fault::Kind::kLoseReply},
                {"^DELETE", Fault::Kind::kAnswer, Refusal(404)},
                {"^DELETE", Fault::Kind::kAnswer, Refusal(503)},
                {"^DELETE", Fault::Kind::kAnswer, Refusal(429)}});
  const Outcome outcome = AsAdmin({"--master=" + proxy.url()});
  EXPECT_TRUE(proxy.Spent());
  EXPECT_TRUE(Mentions(outcome.err, "[WARNING BuiltInController]: cannot tell"));
  EXPECT_FALSE(Mentions(outcome.err, "left behind"));
  EXPECT_TRUE(Probes().empty());
}

TEST_F(ClusterPreflight, DeletesAProbeWhoseCreateWasSentTwice) {
  FaultProxy proxy(*plane);
  proxy.Inject({{"^POST .*/deployments", Fault::Kind::kSendTwice}});
  EXPECT_FALSE(Mentions(AsAdmin({"--master=" + proxy.url()}).err, "BuiltInController"));
  EXPECT_TRUE(proxy.Spent());
  EXPECT_TRUE(Probes().empty());
}

TEST_F(ClusterPreflight, NamesAProbeThatItCouldNotDeleteEvenWhenInterrupted) {
  FaultProxy proxy(*plane);
  proxy.Inject({{"^DELETE", Fault::Kind::kAnswer, Refusal(403), Fault::kAlways}});
  Process preflight(Preflight(plane->admin_kubeconfig(), {"--master=" + proxy.url()}),
                    plane->folder() / "left-behind.log");
  Await("the probe", [] { return !Probes().empty(); });
  preflight.Signal(SIGINT);
  EXPECT_EQ(preflight.Wait(), 1);

  const std::string name = TextAt(Probes().at(0), "/metadata/name");
  EXPECT_TRUE(Mentions(preflight.Log(), "run kubectl delete deployment -n default " + name));
  plane->api().Delete({kDeployments, "default", name});
}

TEST_F(ClusterPreflight, ARefusedProbeIsNotSaidToBeLeftBehind) {
  const Outcome outcome = AsAdmin({"--namespace=absent"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_TRUE(Mentions(outcome.err, "choose a --namespace that accepts"));
  EXPECT_FALSE(Mentions(outcome.err, "left behind"));
}

TEST_F(ClusterPreflight, ReportsWhatTheServerSaysOfItselfAndOfUs) {
  const struct {
    const char* requests;
    std::string reply;
    int exit_code;
    const char* want;
  } cases[] = {
      {"/version", FormatReply(200, "", R"({"gitVersion": "v1.26.0"})"), 1,
       "[ERROR KubernetesVersion]: Kubernetes 1.26 is too old; upgrade"},
      {"/version", Refusal(403), 0, "[WARNING KubernetesVersion]"},
      {"accessreviews", Refusal(403), 1, "use credentials that can run kubectl auth can-i"},
      {"accessreviews", Refusal(500), 1, "check the apiserver's health"},
  };
  FaultProxy proxy(*plane);
  for (const auto& c : cases) {
    proxy.Inject({{c.requests, Fault::Kind::kAnswer, c.reply, Fault::kAlways}});
    const Outcome outcome = AsAdmin({"--master=" + proxy.url(), "--mode=shadow"});
    EXPECT_EQ(outcome.exit_code, c.exit_code) << outcome.err;
    EXPECT_TRUE(Mentions(outcome.err, c.want));
  }
}

TEST_F(ClusterPreflight, TheShippedRolesSufficeForTheirModeAndNoHigher) {
  const std::pair<std::string, std::string> modes[] = {
      {"shadow", "may not patch deployments (apps) in all namespaces"},
      {"observe", "may not create, patch, delete replicasets (apps) in all namespaces"},
      {"manage", "may not get, update leases \"deployment-controller\""}};
  for (const auto& [mode, lacks] : modes) {
    SCOPED_TRACE(mode);
    const Account account = CreateDaemonAccount(*plane, "default", mode);
    const Outcome own = RunToEnd(Preflight(
        account.kubeconfig, {"--mode=" + mode, "--leader-elect-resource-namespace=default"}));
    EXPECT_EQ(own.exit_code, 0) << own.err;
    EXPECT_EQ(own.err.empty(), mode == "shadow")
        << own.err;  // The other roles cannot create the probe.

    const Outcome more = RunToEnd(Preflight(account.kubeconfig));
    EXPECT_EQ(more.exit_code, 1);
    EXPECT_TRUE(Mentions(more.err, "[ERROR RBAC]: " + lacks));
    EXPECT_TRUE(Mentions(more.err, "[WARNING BuiltInController]: cannot tell"));
  }
}

TEST_F(ClusterPreflight, ShadowModeWritesNothingEvenWhereItMay) {
  const Account account = plane->CreateAccount("default", "owner");
  Grant(*plane, account,
        Json::parse(R"([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}])"));
  const Outcome outcome = RunToEnd(Preflight(account.kubeconfig, {"--mode=shadow", "-ndefault"}));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  for (const AuditedWrite& write : plane->WritesBy(account)) {
    EXPECT_EQ(write.resource, "selfsubjectaccessreviews");
  }
}

TEST_F(ClusterPreflight, NamesWhatKeepsItFromTheServer) {
  const HttpServer web_site([](const HttpRequest&, Stream& stream) {
    stream.Write(FormatReply(200, "", "<html>Welcome</html>"));
  });
  const auto plain = [](const char* name, int port) {
    return plane->folder().Write(name,
                                 KubeconfigText("server: 'http://" + LoopbackAddress(port) + "'"));
  };
  const std::pair<std::string, std::string> cases[] = {
      {plane->folder() / "absent", "[ERROR Kubeconfig]: "},
      {plane->WriteKubeconfig("stranger", {{"token", "wrong"}}), "renew the credentials"},
      {plain("down", FreePort()), "[ERROR APIServer]: http://127.0.0.1:"},
      {plain("web-site", web_site.port()), "is not that of a Kubernetes apiserver"},
  };
  for (const auto& [kubeconfig, want] : cases) {
    const Outcome outcome = RunToEnd(Preflight(kubeconfig));
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_TRUE(Mentions(outcome.err, want));
    EXPECT_TRUE(Mentions(outcome.err, "[WARNING RBAC]: not checked"));
  }
}

}  // namespace
}  // namespace kube::test

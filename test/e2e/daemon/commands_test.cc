// promote, abort and retry, given under the role of deploy/commands.

#include <csignal>

#include "test/e2e/daemon/plugin_fixture.h"
#include "test/e2e/daemon/tmux.h"
#include "test/support/cluster/fault_proxy.h"

namespace kube::test {
namespace {

class Commands : public PluginTest {
 protected:
  // Leaves "web" at its first gate, with one of four pods on app:2.
  Daemon& ReachFirstGate() {
    Daemon& daemon = StartDaemon();
    Deploy("web", 4, WithPlan("1 manual, 50% manual, 75% 10m"));
    tenant.SetImage("web", "app:2");
    AwaitGate("web", "step 1 of 3", at_first_gate);
    return daemon;
  }

  Command AsReleaser(std::vector<std::string> arguments) const {
    return KubectlDeploy(releaser.kubeconfig, std::move(arguments));
  }

  void ExpectRefusal(std::vector<std::string> arguments, const std::string& why) const {
    const Outcome outcome = RunToEnd(AsReleaser(std::move(arguments)));
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_TRUE(Mentions(outcome.err, why));
  }

  std::string StoredCommand() const {
    for (const Json& each : tenant.ReplicaSets("web")) {
      if (ImageOf(each) != "app:2") continue;
      return TextAt(each, "/metadata/annotations/deployment-controller.io~1canary-command");
    }
    return "";
  }

  void AwaitOutcome(const std::string& outcome) const {
    Await("a command that is " + outcome,
          [&] { return Mentions(StoredCommand(), "outcome=" + outcome); });
  }

  std::string CanaryMessage() const {
    return TextAt(ConditionOf(tenant.Deployment("web"), kCanary), "/message");
  }

  const Sizes at_first_gate = {{"app:1", 3}, {"app:2", 1}};
  const Account releaser = CreateDaemonAccount(plane, tenant.ns(), "commands");
};

TEST_F(Commands, EachReturnsOnceTheStatusShowsIt) {
  ReachFirstGate();
  const Json generation = At(tenant.Deployment("web"), "/metadata/generation");

  EXPECT_EQ(OutputOf(AsReleaser({"promote", "deploy/web"})),
            "deployment.apps/web promoted to step 2 of 3\n");
  EXPECT_TRUE(Mentions(CanaryMessage(), "step 2 of 3"));

  EXPECT_EQ(OutputOf(AsReleaser({"abort", "web"})), "deployment.apps/web aborted at step 2 of 3\n");
  EXPECT_EQ(tenant.Reason("web", kProgressing), kTimedOut);
  ExpectRefusal({"explain", "web", "--watch"}, "by the command abort");
  ExpectRefusal({"promote", "web"}, "retry starts it again");
  tenant.AwaitSizes("web", {{"app:1", 4}});

  OutputOf(AsReleaser({"retry", "web"}));
  EXPECT_NE(tenant.Reason("web", kProgressing), kTimedOut);
  AwaitGate("web", "step 1 of 3", at_first_gate);

  OutputOf(AsReleaser({"promote", "web", "--full"}));
  EXPECT_TRUE(Mentions(OutputOf(AsReleaser({"explain", "web", "--watch"})), "4 of 4 updated"));
  EXPECT_EQ(At(tenant.Deployment("web"), "/metadata/generation"), generation);
  EXPECT_TRUE(Eventually([&] { return tenant.Events("web", "CanaryCommand: ").size() == 4; }));
  for (const AuditedWrite& write : plane.WritesBy(releaser)) {
    if (write.resource == "selfsubjectreviews") continue;  // It stores nothing.
    EXPECT_EQ(write.resource, "replicasets/status");
  }
}

TEST_F(Commands, AbortTakesBackACanaryThatAPausedTemplateHasLeft) {
  ReachFirstGate();
  tenant.Kubectl({"rollout", "pause", "deployment/web"});
  tenant.SetImage("web", "app:3");

  ExpectRefusal({"abort", "web", "--revision=3"}, "the canary is revision 2, and not 3");
  EXPECT_TRUE(Mentions(OutputOf(AsReleaser({"explain", "web"})), "abort web --revision=2"));
  const Outcome aborted = RunToEnd(AsReleaser({"abort", "web", "--revision=2"}));
  EXPECT_EQ(aborted.out, "deployment.apps/web aborted at step 1 of 3\n");
  EXPECT_EQ(aborted.err, "");
  tenant.AwaitSizes("web", {{"app:1", 4}});
  tenant.AwaitEvent("web", "CanaryAborted: ");

  tenant.Kubectl({"rollout", "resume", "deployment/web"});
  AwaitGate("web", "step 1 of 3", {{"app:1", 3}, {"app:3", 1}});
}

TEST_F(Commands, ARevisionThatHasBeenReplacedIsRefusedEvenBeforeTheDaemonKnows) {
  const auto expect_refusals = [&](const std::string& why) {
    for (const char* verb : {"promote", "abort", "retry"})
      ExpectRefusal({verb, "web", "--revision=2"}, why);
    ExpectRefusal({"explain", "web", "--watch", "--revision=2"}, why);
  };
  EXPECT_EQ(ReachFirstGate().Terminate(), 0);
  tenant.SetImage("web", "app:3");
  expect_refusals("revision 2 has been replaced by a newer template");

  StartDaemon();
  AwaitGate("web", "step 1 of 3", {{"app:1", 3}, {"app:3", 1}});
  expect_refusals("revision 2 has been replaced by revision 3");
  EXPECT_EQ(plane.WritesBy(releaser).size(), 0);

  OutputOf(AsReleaser({"abort", "web", "--revision=3"}));
  OutputOf(AsReleaser({"retry", "web", "--revision=3"}));
  OutputOf(AsReleaser({"promote", "web", "--revision=3", "--full"}));
  EXPECT_TRUE(Mentions(OutputOf(AsReleaser({"explain", "web", "--watch", "--revision=3"})),
                       "4 of 4 updated"));
}

TEST_F(Commands, APromotionThatNamesItsStepIsSafeToRepeat) {
  ReachFirstGate();
  const std::vector<std::string> approval = {"promote", "web", "--revision=2", "--step=1"};
  EXPECT_TRUE(Mentions(OutputOf(AsReleaser(approval)), "promoted to step 2 of 3"));
  ExpectRefusal(approval, "the plan is at step 2 of 3, and not at step 1");
  EXPECT_TRUE(Mentions(OutputOf(AsReleaser({"explain", "web"})), "step 2 of 3"));
}

TEST_F(Commands, TheAdviceAfterAnAbortFollowsHowTheTemplateCame) {
  StartDaemon();
  Deploy("web", 4, WithPlan("1 manual"));
  const auto advice_after = [&](const std::string& image, std::vector<std::string> kubectl) {
    Json manifest = Manifest("web", 4, image, WithPlan("1 manual"));
    manifest.update({{"apiVersion", "apps/v1"}, {"kind", "Deployment"}});
    folder.Write("web.json", manifest.dump());
    tenant.Kubectl(std::move(kubectl));
    AwaitGate("web", "step 1 of 1", {{"app:1", 3}, {image, 1}});
    Give({"abort", "web"});
    return OutputOf(AsReleaser({"explain", "web"}));
  };
  const std::string file = "--filename=" + folder / "web.json";
  EXPECT_TRUE(Mentions(advice_after("app:2", {"apply", file}), "revert the manifest"));
  EXPECT_TRUE(Mentions(advice_after("app:3", {"set", "image", "deployment/web", "main=app:3"}),
                       "rollout undo deployment/web --to-revision=1"));
  EXPECT_TRUE(Mentions(advice_after("app:4", {"apply", "--server-side", "--force-conflicts", file}),
                       "revert the manifest"));
}

TEST_F(Commands, WithNothingToActOnTheyWriteNothing) {
  ReachFirstGate();
  Deploy("plain", 1);
  for (const char* verb : {"promote", "abort", "retry"})
    ExpectRefusal({verb, "plain"}, "no canary plan");
  ExpectRefusal({"promote", "phantom"}, "not found");
  ExpectRefusal({"retry", "web"}, "not aborted");
  tenant.Edit("web", R"({"spec": {"paused": true}})");
  ExpectRefusal({"promote", "web"}, "paused");
  EXPECT_EQ(plane.WritesBy(releaser).size(), 0);

  ExpectRefusal({"abort", "web", "--kubeconfig", CreateViewer("viewer").kubeconfig},
                "replicasets/status");
  OutputOf(AsReleaser({"abort", "web"}));
  EXPECT_EQ(tenant.Reason("web", kCanary), "Aborted") << "an abort works in a pause";
}

TEST_F(Commands, AnUnansweredCommandIsWithdrawnAndKeepsOthersOutMeanwhile) {
  EXPECT_EQ(ReachFirstGate().Terminate(), 0);
  Process interrupted(AsReleaser({"promote", "web"}), folder / "interrupted");
  AwaitOutcome("pending");
  ExpectRefusal({"abort", "web"}, "somebody else's promote");
  interrupted.Signal(SIGINT);
  EXPECT_EQ(interrupted.Wait(), 1);
  EXPECT_TRUE(Mentions(interrupted.Log(), "withdrawn"));
  EXPECT_EQ(StoredCommand(), "");

  ExpectRefusal({"promote", "web"}, "no controller has answered within 10s");
  EXPECT_EQ(StoredCommand(), "");
}

TEST_F(Commands, TheCommandOfAKilledSenderExpires) {
  EXPECT_EQ(ReachFirstGate().Terminate(), 0);
  Process killed(AsReleaser({"promote", "web"}), folder / "killed");
  AwaitOutcome("pending");
  killed.Kill();
  const std::string left_behind = StoredCommand();
  EXPECT_TRUE(Throughout(seconds(11), [&] { return StoredCommand() == left_behind; }));

  StartDaemon();
  AwaitOutcome("expired");
  EXPECT_TRUE(Mentions(CanaryMessage(), "step 1 of 3"));
}

TEST_F(Commands, AnInterruptThatComesTooLateReportsWhatTheDaemonDid) {
  Daemon& daemon = ReachFirstGate();
  daemon.Signal(SIGSTOP);
  Process sender(AsReleaser({"promote", "web"}), folder / "sender");
  AwaitOutcome("pending");
  sender.Signal(SIGSTOP);
  daemon.Signal(SIGCONT);
  AwaitOutcome("done");
  sender.Signal(SIGTERM);
  sender.Signal(SIGCONT);
  EXPECT_EQ(sender.Wait(), 0);
  EXPECT_TRUE(Mentions(sender.Log(), "promoted to step 2 of 3"));
}

TEST_F(Commands, ALostOrRepeatedWritePassesOneStepOnly) {
  ReachFirstGate();
  FaultProxy proxy(plane);
  for (const auto& [fault, step] : {std::pair(Fault::Kind::kLoseReply, "step 2 of 3"),
                                    std::pair(Fault::Kind::kSendTwice, "step 3 of 3")}) {
    proxy.Inject({{"^PATCH (?!.*dryRun)", fault}});
    EXPECT_TRUE(Mentions(OutputOf(AsReleaser({"promote", "web", "--server", proxy.url()})), step));
    EXPECT_TRUE(proxy.Spent());
    EXPECT_TRUE(
        Throughout(seconds(1), [&, step = step] { return Mentions(CanaryMessage(), step); }));
  }
}

TEST_F(Commands, WorkOnAnInheritedPlanThatTheSenderCannotRead) {
  tenant.Kubectl(
      {"annotate", "namespace", tenant.ns(), "deployment-controller.io/canary=1 10m, 50% manual"});
  StartDaemon();
  Deploy("web", 4);
  tenant.SetImage("web", "app:2");
  tenant.AwaitReason("web", kCanary, "Baking");

  const Json seen = Json::parse(OutputOf(AsReleaser({"explain", "web", "-ojson"})));
  EXPECT_EQ(TextAt(seen, "/settings/0/source"), "Namespace");
  EXPECT_EQ(
      At(seen, "/plan/1"),
      Json::parse(R"({"size": "50%", "pods": 2, "hold": "manual", "requestsPercent": null})"));
  EXPECT_GT(NumberAt(seen, "/canary/holdLeftSeconds"), 0);

  const Account blind = CreateViewer("blind");
  Grant(
      plane, blind,
      Json::parse(
          R"([{"apiGroups": ["apps"], "resources": ["replicasets/status"], "verbs": ["patch"]}])"));
  const std::string text = OutputOf(KubectlDeploy(blind.kubeconfig, {"explain", "web"}));
  EXPECT_TRUE(Mentions(text, "step 1 of 2, baking"));
  EXPECT_TRUE(Mentions(text, "which you may not read"));
  OutputOf(KubectlDeploy(blind.kubeconfig, {"promote", "web"}));
  AwaitGate("web", "step 2 of 2", {{"app:1", 2}, {"app:2", 2}});
}

TEST_F(Commands, AWatchShowsThePlanOnATerminalAndEndsWithIt) {
  ReachFirstGate();
  const Tmux terminal(kBareBash, EnvironmentWith(releaser.kubeconfig));
  terminal.Type("kubectl deploy explain web --watch; echo ended with $?");
  terminal.AwaitText("> 1     1     1     manual  awaiting promotion for ");
  terminal.AwaitText("kubectl deploy promote web --revision=2 --step=1 -n " + tenant.ns());
  Give({"promote", "web"});
  Give({"promote", "web"});
  terminal.AwaitText("> 3     75%   3     10m     baking, 9m");
  Give({"promote", "web"});
  terminal.AwaitText("ended with 0");
}

}  // namespace
}  // namespace kube::test

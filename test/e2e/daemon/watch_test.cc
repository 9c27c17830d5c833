#include "test/e2e/daemon/plugin_fixture.h"
#include "test/e2e/daemon/tmux.h"
#include "test/support/cluster/fault_proxy.h"

namespace kube::test {
namespace {

size_t Occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += part.size()) ++count;
  return count;
}

class Watch : public PluginTest {
 protected:
  Command WatchWeb(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"explain", "web", "--watch"});
    return KubectlDeploy(viewer.kubeconfig, flags);
  }

  // Leaves "web" in a rollout that cannot pull its image, with a deadline far away.
  void StallWeb() {
    StartDaemon();
    Deploy("web", 2);
    tenant.SetImage("web", kUnpullable);
    tenant.AwaitReason("web", kStalled, "ImagePullBackOff");
  }

  const Account viewer = CreateViewer("viewer");
};

TEST_F(Watch, GivesNoVerdictOnAnEditThatNoControllerHasSeen) {
  Daemon& daemon = StartDaemon();
  Deploy("web", 2);
  EXPECT_EQ(daemon.Terminate(), 0);
  tenant.SetImage("web", "app:2");

  Process watcher(WatchWeb(), folder / "log");
  AwaitOutput(watcher, "waiting for a controller");
  EXPECT_TRUE(Throughout(kQuietPeriod, [&] { return !watcher.ExitCode(); }));
  StartDaemon();
  EXPECT_EQ(watcher.Wait(), 0);
  EXPECT_TRUE(Mentions(watcher.Log(), "complete; revision 2: 2 of 2 updated"));
  EXPECT_EQ(Occurrences(watcher.Log(), "waiting for a controller"), 1);
  EXPECT_FALSE(Mentions(watcher.Log(), "\x1b"));
}

TEST_F(Watch, FailsWithTheCauseAtTheDeadline) {
  StallWeb();
  tenant.Edit("web", kShortDeadline);
  const Outcome outcome = RunToEnd(WatchWeb({"-ojson"}));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_TRUE(Mentions(outcome.err, "cannot pull its image"));
  const std::string last_line =
      outcome.out.substr(outcome.out.rfind('\n', outcome.out.size() - 2) + 1);
  EXPECT_EQ(TextAt(Json::parse(last_line), "/release/result"), "failed");
}

TEST_F(Watch, DoesNotTakeAnUndoForASuccess) {
  StartDaemon();
  Deploy("web", 2,
         R"({"metadata": {"annotations": {"deployment-controller.io/on-failure": "undo"}}})");
  tenant.SetImage("web", kUnpullable, kShortDeadline);
  EXPECT_EQ(RunToEnd(WatchWeb()).exit_code, 1);

  Await("the undo", [&] { return ImageOf(tenant.Deployment("web")) == "app:1"; });
  tenant.AwaitComplete("web");
  const Outcome late = RunToEnd(WatchWeb());
  EXPECT_EQ(late.exit_code, 1);
  EXPECT_TRUE(Mentions(late.err, "it was undone"));

  tenant.SetImage("web", "app:3", R"({"spec": {"progressDeadlineSeconds": 600}})");
  EXPECT_EQ(RunToEnd(WatchWeb()).exit_code, 0) << "the earlier failure is not this release's";
}

TEST_F(Watch, FailsIfSomebodyRollsTheReleaseBackButNotForAWatchOfThatRollback) {
  StallWeb();
  Process watcher(WatchWeb(), folder / "log");
  AwaitOutput(watcher, "stalled");
  tenant.Kubectl({"rollout", "undo", "deployment/web"});
  EXPECT_EQ(RunToEnd(WatchWeb()).exit_code, 0);
  EXPECT_EQ(watcher.Wait(), 1);
  EXPECT_TRUE(Mentions(watcher.Log(), "rolled back to the template of revision 1"));
}

TEST_F(Watch, OfOneRevisionEndsWhenAnotherTakesOver) {
  StallWeb();
  Process watcher(WatchWeb({"--revision=2", "-ojson"}), folder / "log");
  AwaitOutput(watcher, "ImagePullBackOff");
  tenant.SetImage("web", "app:3");
  EXPECT_EQ(watcher.Wait(), 1);
  EXPECT_TRUE(Mentions(watcher.Log(), R"("result":"failed")"));
  EXPECT_TRUE(Mentions(watcher.Log(), "has failed: revision 2 has been replaced by "));
}

TEST_F(Watch, EndsWhenTheDeploymentIsDeletedOrTheTimeIsUp) {
  StallWeb();
  const Outcome timed_out = RunToEnd(WatchWeb({"--timeout=1s"}));
  EXPECT_EQ(timed_out.exit_code, 1);
  EXPECT_TRUE(Mentions(timed_out.err, "timed out after 1s"));

  Process watcher(WatchWeb(), folder / "log");
  AwaitOutput(watcher, "stalled: ImagePullBackOff");
  plane.api().Delete({kDeployments, tenant.ns(), "web"});
  EXPECT_EQ(watcher.Wait(), 1);
  EXPECT_TRUE(Mentions(watcher.Log(), "has been deleted"));
}

TEST_F(Watch, OutlivesAnOutageAndAsksLittleWhileNothingChanges) {
  StallWeb();
  FaultProxy proxy(plane);
  Process watcher(WatchWeb({"--server", proxy.url(), "-v6"}), folder / "log");
  const auto readings = [&] { return Occurrences(watcher.Log(), "/deployments/web: 200"); };
  Await("the readings before and after the watch has opened", [&] { return readings() >= 2; });
  // The daemon may still write the latest counts, and amend Stalled when it has the pod's Events.
  EXPECT_TRUE(Throughout(seconds(4), [&] { return readings() <= 4; })) << watcher.Log();

  proxy.Inject({{".", Fault::Kind::kAnswer, FormatReply(503, "", ""), Fault::kAlways}});
  proxy.CutConnections();
  AwaitOutput(watcher, "Cannot read the cluster");
  tenant.SetImage("web", "app:3");
  // An apiserver that has just started refuses everybody for a moment.
  proxy.Inject({{"/deployments/web", Fault::Kind::kAnswer, FormatReply(403, "", "")}});
  EXPECT_EQ(watcher.Wait(), 0) << watcher.Log();
  EXPECT_TRUE(proxy.Spent());
}

TEST_F(Watch, NeedsNoRightToWatch) {
  StallWeb();
  const Account reader = CreateViewer("reader", {"get", "list"});
  Process watcher(WatchWeb({"--kubeconfig", reader.kubeconfig}), folder / "log");
  AwaitOutput(watcher, "stalled");
  tenant.SetImage("web", "app:3");
  EXPECT_EQ(watcher.Wait(), 0);
}

TEST_F(Watch, RedrawsInPlaceOnATerminal) {
  StallWeb();
  const Tmux terminal(kBareBash, EnvironmentWith(viewer.kubeconfig));
  terminal.Type("kubectl deploy explain web --watch; echo ended with $?");
  terminal.AwaitText("/web stalled: ImagePullBackOff");
  tenant.SetImage("web", "app:3");
  terminal.AwaitText("ended with 0");
  const std::string text = terminal.Text();
  EXPECT_TRUE(Mentions(text, "/web complete"));
  EXPECT_TRUE(Mentions(text, "kubectl deploy explain web --watch")) << "what was above is kept";
  EXPECT_EQ(Occurrences(text, "REPLICASET"), 1) << text;
  EXPECT_FALSE(Mentions(text, "stalled"));
}

TEST_F(Watch, FollowsAListUntilItsTimeout) {
  StallWeb();
  Deploy("api", 1);
  const std::vector<std::string> list = {"explain", "-l", "!ignored", "--watch"};
  const Tmux terminal(kBareBash, EnvironmentWith(viewer.kubeconfig));
  terminal.Type("kubectl deploy explain -l '!ignored' --watch");
  const Process piped(KubectlDeploy(viewer.kubeconfig, list), folder / "log");
  terminal.AwaitText(kUnpullable);
  AwaitOutput(piped, "/web stalled: ImagePullBackOff");

  tenant.SetImage("web", "app:3");
  terminal.AwaitText("web   complete");
  AwaitOutput(piped, "/web complete; revision 3: 2 of 2 updated, 2 available; images: app:3");
  EXPECT_EQ(Occurrences(terminal.Text(), "IMAGES"), 1) << terminal.Text();
  tenant.Edit("web", R"({"metadata": {"labels": {"ignored": "yes"}}})");
  AwaitOutput(piped, "/web gone");
  EXPECT_FALSE(Mentions(piped.Log(), "/api")) << "it has been complete all along";

  const Outcome timed =
      RunToEnd(KubectlDeploy(viewer.kubeconfig, {"explain", "-l", "a=b", "-w", "--timeout=2s"}));
  EXPECT_EQ(timed.exit_code, 1);
  EXPECT_TRUE(Mentions(timed.err, "A list has no verdict"));
  const Outcome refused = RunToEnd(KubectlDeploy(viewer.kubeconfig, {"explain", "-Aw"}));
  EXPECT_TRUE(Mentions(refused.err, "list deployments in all namespaces"));
}

}  // namespace
}  // namespace kube::test

// The history of releases, and the notifications that are made from it.

#include <atomic>
#include <fstream>

#include "test/e2e/daemon/canary_fixture.h"
#include "test/support/cluster/http_server.h"

namespace kube::test {
namespace {

using Texts = std::vector<std::string>;

class History : public PlanTest {
 protected:
  Json Revisions() const {
    return Json::parse(OutputOf(Subcommand({"history", "web", "-o", "json"})))["revisions"];
  }
  Texts Outcomes() const {
    Texts outcomes;
    for (const Json& each : Revisions())
      outcomes.push_back(TextAt(each, "/images/0") + ' ' + TextAt(each, "/outcome"));
    return outcomes;
  }
};

TEST_F(History, SaysWhoDidWhatThroughAnUndoAndARestart) {
  Daemon& first = StartDaemon();
  Deploy("web", 4, WithPlan("25% manual"));
  tenant.SetImage("web", "app:2");
  AwaitGate("web", "step 1 of 1", {{"app:1", 3}, {"app:2", 1}});
  Give({"promote", "web", "--as=Ada user=Lovelace", "--as-group=system:masters"});
  tenant.AwaitComplete("web");
  tenant.AwaitEvent("web", "by Ada user=Lovelace");
  tenant.SetImage("web", kCrashing);
  tenant.AwaitReason("web", kLastFailure, "CrashLoopBackOff");
  tenant.SetImage("web", "app:4");
  AwaitGate("web", "step 1 of 1", {{"app:2", 3}, {"app:4", 1}});
  EXPECT_EQ(Outcomes().back(), "app:4 under way");
  tenant.Kubectl({"rollout", "undo", "deployment/web", "--to-revision=2"});
  tenant.AwaitComplete("web");
  EXPECT_EQ(first.Terminate(), 0);

  EXPECT_EQ(Outcomes(),
            (Texts{"app:1 completed", "app:2 completed", std::string(kCrashing) + " aborted",
                   "app:4 replaced", "app:2 completed"}));
  const Json revisions = Revisions();
  for (const Json& each : revisions)
    EXPECT_LE(TextAt(each, "/started"), TextAt(each, "/ended")) << each;
  EXPECT_EQ(TextAt(revisions, "/1/events/1/user"), "Ada user=Lovelace");
  EXPECT_EQ(TextAt(revisions, "/2/reason"), "CrashLoopBackOff");
  EXPECT_TRUE(Mentions(OutputOf(Subcommand({"history", "web"})), "promote at step 1 of 1, by Ada"));
}

TEST_F(History, KeepsTheOutcomesOfADeploymentWithoutAPlan) {
  StartDaemon();
  Deploy("web", 2);
  tenant.SetImage("web", kCrashing, kShortDeadline);
  tenant.AwaitReason("web", "Progressing", "ProgressDeadlineExceeded");
  tenant.SetImage("web", "app:3", R"({"spec": {"progressDeadlineSeconds": 600}})");
  tenant.AwaitComplete("web");
  EXPECT_EQ(Outcomes(),
            (Texts{"app:1 completed", std::string(kCrashing) + " failed", "app:3 completed"}));
}

class Telling : public PlanTest {
 protected:
  Daemon& StartTelling() {
    const std::string url = "http://127.0.0.1:" + std::to_string(server_.port());
    const Json sinks = {
        {"audit", {{"format", "cloudevents"}, {"url", url + "/events"}}},
        {"chat", {{"format", "slack"}, {"url", url + "/chat"}}},
        {"foreign",
         {{"format", "slack"}, {"url", url + "/foreign"}, {"namespaces", {"elsewhere"}}}}};
    const std::string file = plane.folder() / (tenant.ns() + "-sinks.json");
    std::ofstream(file) << Json{{"sinks", sinks}};
    return StartDaemon({"--notifications-file=" + file});
  }

  void Notify(const std::string& names) const {
    tenant.Kubectl({"annotate", "deployment/web", "deployment-controller.io/notify=" + names});
  }

  std::vector<Json> Posted(const std::string& path) {
    const MutexLock lock(mutex_);
    return posted_[path];
  }
  // Each as "revision kind", and as often as it was posted.
  Texts Turns() {
    Texts turns;
    for (const Json& each : Posted("/events")) {
      const std::string type = TextAt(each, "/type");
      turns.push_back(At(each, "/data/revision").dump() + ' ' + type.substr(type.rfind('.') + 1));
    }
    return turns;
  }
  void AwaitTurn(const std::string& turn) {
    Await("the news " + turn, [&] { return std::ranges::count(Turns(), turn) > 0; });
  }

  std::atomic<bool> is_down_ = false;

 private:
  Mutex mutex_;
  std::map<std::string, std::vector<Json>> posted_ KUBE_GUARDED_BY(mutex_);
  HttpServer server_{[this](const HttpRequest& request, Stream& stream) {
    const bool is_down = is_down_;
    if (!is_down) {
      const MutexLock lock(mutex_);
      posted_[request.target].push_back(Json::parse(request.body));
    }
    stream.Write(FormatReply(is_down ? 503 : 200, "", ""));
  }};
};

TEST_F(Telling, TellsEachTurnOnceAndNoOldNews) {
  Daemon& first = StartTelling();
  Deploy("web", 4, WithPlan("25% manual"));
  Notify("audit, chat, foreign");
  tenant.AwaitEvent("web", "Nothing is sent to foreign");
  tenant.SetImage("web", "app:2");
  AwaitTurn("2 gate");
  Give({"promote", "web", "--as=ada", "--as-group=system:masters"});
  AwaitTurn("2 completed");
  EXPECT_TRUE(Mentions(Posted("/events").back().dump(), "ada"));
  EXPECT_TRUE(Mentions(Posted("/events").back().dump(), "app:2"));
  Await("every delivery to be stored",
        [&] { return Json(tenant.ReplicaSets("web")).dump().find("untold") == std::string::npos; });
  EXPECT_TRUE(Mentions(Json(Posted("/chat")).dump(), "promote web --revision=2 --step=1"));

  EXPECT_EQ(first.Terminate(), 0);
  StartTelling();
  EXPECT_TRUE(Throughout(kQuietPeriod, [&] {
    return Turns() == Texts{"2 started", "2 gate", "2 completed"};
  }));
  EXPECT_TRUE(Posted("/foreign").empty());
}

TEST_F(Telling, AFailureOutlastsADeadSinkARestartAndItsReplicaSetsTurnToGo) {
  Daemon& first = StartTelling();
  Deploy("web", 4, WithPlan("25% manual", R"({"spec": {"revisionHistoryLimit": 0}})"));
  Notify("audit");
  is_down_ = true;
  tenant.SetImage("web", kCrashing);
  tenant.AwaitReason("web", kLastFailure, "CrashLoopBackOff");
  tenant.SetImage("web", "app:1");
  tenant.AwaitComplete("web");
  EXPECT_EQ(first.Terminate(), 0);

  is_down_ = false;
  StartTelling();
  AwaitTurn("3 completed");
  EXPECT_EQ(Turns(), (Texts{"2 started", "2 failed", "3 started", "3 completed"}));
  Await("the failed ReplicaSet to go", [&] { return tenant.ReplicaSets("web").size() == 1; });
}

TEST_F(Telling, TellsOfADeploymentWithoutAPlan) {
  StartTelling();
  Deploy("web", 2);
  Notify("audit");
  tenant.SetImage("web", kCrashing);
  AwaitTurn("2 stalled");
  tenant.Edit("web", kShortDeadline);
  AwaitTurn("2 failed");
  EXPECT_TRUE(Mentions(Posted("/events").back().dump(), "CrashLoopBackOff"));
  tenant.SetImage("web", "app:3", R"({"spec": {"progressDeadlineSeconds": 600}})");
  AwaitTurn("3 completed");
  EXPECT_EQ(Turns().front(), "2 started");
}

}  // namespace
}  // namespace kube::test

#include "diagnosis/diagnosis.h"

#include <gtest/gtest.h>

#include "rollout/planner/view.h"
#include "test/support/fixtures/objects.h"
#include "test/support/fixtures/router.h"

namespace deployment_controller::diagnosis {
namespace {

using fixtures::kNow;
using std::chrono::seconds;
using Kind = apps::Trouble::Kind;

class DiagnosisTest : public testing::Test {
 protected:
  apps::Pod& AddPod(const std::string& name, Kind kind, const std::string& detail = "why") {
    apps::Pod& pod = scene_.AddPod(owner_, name);
    Show(pod, {kind, "main", detail, /*backing_off=*/true});
    return pod;
  }

  // Adds an Event, which was last seen this many seconds from now.
  void Tell(const std::string& pod, const std::string& reason, const std::string& message,
            int at = 0, const std::string& container = {}) {
    events_.pod = kube::api::Uid("uid-" + pod);
    events_.events.push_back(
        {events_.pod, container, reason != "Pulling", reason, message, kNow + seconds(at)});
  }

  static void Show(apps::Pod& pod, apps::Trouble trouble) {
    pod.trouble = std::make_shared<apps::Trouble>(std::move(trouble));
  }

  DiagnosisTest() { scene_.deployment.deadline = seconds(60); }

  // Diagnoses and stores the answer, as the controller would. The next look finds only what is
  // stored, as after a restart.
  apps::Condition Look(int after_seconds = 0) {
    rollout::Snapshot snapshot = scene_.Snapshot();
    snapshot.pod_events = std::make_shared<apps::PodEvents>(events_);
    snapshot.config.wait = config_wait_;
    const Diagnosis diagnosis = Diagnose(rollout::ViewOf(snapshot), StoredStall(scene_.deployment),
                                         kNow + seconds(after_seconds));
    recheck_at_ = diagnosis.recheck_at;
    apps::Conditions& conditions = scene_.deployment.status.conditions;
    RecordStall(diagnosis.stall, kNow, conditions);
    return conditions.empty() ? apps::Condition() : conditions.front();
  }

  fixtures::Scene scene_{"v1", 3, 1, 0};
  apps::ReplicaSet& owner_ = scene_.Add("v1", 3, 0);
  apps::PodEvents events_;
  std::optional<rollout::wait_for::ConfigMaps> config_wait_;
  std::optional<apps::Timestamp> recheck_at_;
};

TEST_F(DiagnosisTest, TheFirstReasonWins) {
  // The last two need a plan in its hold, which the transcripts and the suite e2e.config have.
  std::vector<std::string> found = {"StableBeyondLimit", "GroupBlocked"};
  const auto look = [&] { found.insert(found.begin(), Look(100).reason); };
  scene_.facts.router = std::make_shared<fixtures::FixedRouter>(
      rollout::Traffic{.changed = kNow, .drained = false, .objection = "no"});
  look();
  scene_.facts.router = nullptr;
  AddPod("unready", Kind::kUnready);
  look();
  scene_.AddPod(owner_, "ending").grace_ends = kNow;
  look();
  Show(scene_.AddPod(owner_, "creating"), {.kind = Kind::kUnready, .unready = {.creating = true}});
  for (const char* reason : {"FailedCreatePodSandBox", "FailedMount"}) {
    Tell("creating", reason, "why");
    look();
  }
  for (const char* name : {"evicted", "refused"}) AddPod(name, Kind::kFailed).finished = true;
  look();
  for (const Kind kind : {Kind::kContainerError, Kind::kUnschedulable, Kind::kCrash,
                          Kind::kContainerConfig, Kind::kInvalidImageName, Kind::kImagePull}) {
    AddPod("troubled", kind);
    look();
  }
  owner_.status.conditions = {{"ReplicaFailure", "True", "FailedCreate", "quota"}};
  look();
  scene_.deployment.annotations.Set(rollout::kCanaryPlan, "soon");
  owner_.status.available = 1;
  scene_.ChangeImage("v2");
  look();
  using enum rollout::wait_for::ConfigMaps::Until;
  for (const auto until : {kQuiet, kReadable, kCreated}) {
    config_wait_ = {until};
    look();
  }
  scene_.hints.failed_write = {.message = "no"};
  look();
  EXPECT_EQ(found, std::vector<std::string>(std::begin(kReasonNames), std::end(kReasonNames)));
}

TEST_F(DiagnosisTest, NamesOnePodAndCountsAll) {
  AddPod("b", Kind::kContainerConfig);
  AddPod("a", Kind::kContainerConfig, "secret \"keys\" not found");
  AddPod("evicted", Kind::kContainerConfig).finished = true;
  EXPECT_EQ(Look().message,
            R"(Container "main" of pod "a" cannot be configured: secret "keys" not found )"
            "(2 pods affected)");
  owner_.size = 0;
  EXPECT_EQ(Look().reason, "");
}

TEST_F(DiagnosisTest, HoldsSteadyWhileAPullAlternatesWithItsBackOff) {
  apps::Pod& pod = scene_.AddPod(owner_, "a");
  Show(pod, {Kind::kImagePull, "main", "not found (404)"});
  const apps::Condition first = Look();
  Show(pod, {Kind::kImagePull, "main", "Back-off pulling image"});
  EXPECT_EQ(Look(), first);
  Show(pod, {Kind::kImagePull, "main", "unauthorized"});
  EXPECT_NE(Look().message.find("unauthorized"), std::string::npos);
}

TEST_F(DiagnosisTest, KeepsABackOffsTextCurrent) {
  apps::Pod& pod = AddPod("a", Kind::kImagePull, "Back-off pulling image: not found");
  Look();
  Show(pod, {Kind::kImagePull, "main", "Back-off pulling image: unauthorized"});
  EXPECT_NE(Look().message.find("unauthorized"), std::string::npos);
}

TEST_F(DiagnosisTest, NamesAnUnreadyContainerThatOnceCrashed) {
  Show(scene_.AddPod(owner_, "a"),
       {.kind = Kind::kCrash, .container = "main", .recovered_at = kNow, .unready = {"main"}});
  EXPECT_TRUE(Look(700).message.starts_with(R"(Container "main" of pod "a" has not been ready)"));
}

TEST_F(DiagnosisTest, HoldsSteadyThroughShortRunsUntilOneLasts) {
  apps::Pod& pod = AddPod("a", Kind::kCrash, "exit code 1");
  const apps::Condition first = Look();
  Show(pod, {Kind::kCrash, "main", "exit code 1", false, kNow + seconds(10)});
  pod.ready = true;
  EXPECT_EQ(Look(9), first);
  EXPECT_EQ(recheck_at_, kNow + seconds(10));
  EXPECT_EQ(Look(10).reason, "");
}

TEST_F(DiagnosisTest, DoesNotBlameASidecarThatOnceCrashed) {
  Show(scene_.AddPod(owner_, "a"),
       {.kind = Kind::kCrash, .container = "proxy", .recovered_at = kNow, .unready = {"main"}});
  Tell("a", "Unhealthy", "Readiness probe failed: 503", 5, "main");
  Tell("a", "Unhealthy", "Readiness probe failed: refused", 9, "proxy");
  EXPECT_EQ(Look(61).message,
            R"(Container "main" of pod "a" has not been ready since 2023-11-14T22:13:20Z: )"
            "Readiness probe failed: 503 (1 pod affected)");
}

TEST_F(DiagnosisTest, BlamesThePresentTemplateFirst) {
  AddPod("old", Kind::kImagePull);
  scene_.ChangeImage("v2");
  apps::Pod& pod = scene_.AddPod(scene_.Add("v2", 1, 0), "new");
  EXPECT_TRUE(Look().message.ends_with("(1 pod of an earlier revision affected)"));
  EXPECT_EQ(Look(61).reason, "NotReady");
  Show(pod, {Kind::kCrash, "main", "exit code 1", /*backing_off=*/true});
  EXPECT_EQ(Look().message,
            R"(Container "main" of pod "new" keeps crashing: exit code 1 (1 pod affected))");
}

TEST_F(DiagnosisTest, QuotesOnlyAProbeThatKills) {
  AddPod("a", Kind::kCrash, "exit code 0");
  Tell("a", "Unhealthy", "Liveness probe failed: refused");
  Tell("a", "Unhealthy", "Readiness probe failed: refused", 5);
  EXPECT_TRUE(
      Look().message.ends_with("exit code 0; Liveness probe failed: refused (1 pod affected)"));
}

TEST_F(DiagnosisTest, KeepsTheKubeletsReasonUntilItTurnsIntoALoop) {
  apps::Pod& pod = scene_.AddPod(owner_, "a");
  const apps::Trouble attempt{.kind = Kind::kContainerError,
                              .reason = "RunContainerError",
                              .alternates_with = Kind::kCrash};
  Show(pod, attempt);
  EXPECT_EQ(Look().reason, "RunContainerError");
  Show(pod, {Kind::kCrash, "main", "StartError", /*backing_off=*/true});
  EXPECT_EQ(Look().reason, "CrashLoopBackOff");
  Show(pod, attempt);
  EXPECT_EQ(Look().reason, "CrashLoopBackOff");
}

TEST_F(DiagnosisTest, KeepsItsMessageWhileAFailingStartAlternatesWithItsBackOff) {
  apps::Pod& pod = AddPod("a", Kind::kCrash, "StartError, exit code 128: no such file");
  const apps::Condition first = Look();
  Show(pod, {.kind = Kind::kContainerError,
             .container = "main",
             .detail = "no such file",
             .alternates_with = Kind::kCrash,
             .detail_as_crash = "StartError, exit code 128: no such file"});
  EXPECT_EQ(Look(), first);
}

TEST_F(DiagnosisTest, DoesNotBlameAdviceThatHealthyPodsGetToo) {
  Show(scene_.AddPod(owner_, "a"), {.kind = Kind::kUnready, .unready = {.detail = "a gate"}});
  Tell("a", "MissingClusterDNS", "kubelet does not have ClusterDNS IP configured");
  EXPECT_TRUE(Look(61).message.ends_with(": a gate (1 pod affected)"));
}

TEST_F(DiagnosisTest, GivesAVolumeThirtySecondsOrTheDeadline) {
  Show(scene_.AddPod(owner_, "a"), {.kind = Kind::kUnready, .unready = {.creating = true}});
  Tell("a", "FailedAttachVolume", "Multi-Attach error");
  Tell("a", "FailedMount", "timed out", 5);
  EXPECT_EQ(Look(30).reason, "");
  EXPECT_EQ(Look(31).message,
            R"(Pod "a" cannot get a volume: Multi-Attach error (1 pod affected))");
  scene_.deployment.deadline = seconds(4);
  EXPECT_EQ(Look(5).reason, "VolumeFailed");
  scene_.deployment.deadline.reset();
  EXPECT_EQ(Look(31).reason, "VolumeFailed");
}

TEST_F(DiagnosisTest, ForgetsAFailureThatThePodHasGotPast) {
  Show(scene_.AddPod(owner_, "a"), {.kind = Kind::kUnready, .unready = {.creating = true}});
  Tell("a", "FailedMount", "not found");
  Tell("a", "FailedCreatePodSandBox", "no IP addresses", 5);
  EXPECT_EQ(Look(31).reason, "SandboxFailed");
  Tell("a", "Pulling", "a large image", 9);
  EXPECT_EQ(Look(31).reason, "");
  EXPECT_EQ(Look(61).message.find("no IP"), std::string::npos);
}

TEST_F(DiagnosisTest, TwoFailedPodsCountOnlyWhileTheyExplainMissingReplicas) {
  AddPod("a", Kind::kFailed, "Evicted: low on memory").finished = true;
  EXPECT_EQ(Look().reason, "");
  apps::Pod& second = AddPod("b", Kind::kFailed);
  second.finished = true;
  EXPECT_EQ(Look().message, R"(Pod "a" has failed: Evicted: low on memory (2 pods affected))");

  apps::Pod& starting = scene_.AddPod(owner_, "c");
  EXPECT_EQ(Look(9000).reason, "PodsFailing");
  starting.unready_since = kNow + seconds(9000);
  EXPECT_EQ(Look(9000).reason, "") << "a scale-up, hours later";
  starting.unready_since = second.grace_ends = kNow;
  EXPECT_EQ(Look().reason, "") << "a pod that ends as Failed because it is deleted";
  second.grace_ends = {};
  owner_.status.available = 3;
  EXPECT_EQ(Look().reason, "");
}

TEST_F(DiagnosisTest, NamesTheCauseOfAFailureWithoutWaiting) {
  AddPod("old", Kind::kImagePull);
  scene_.ChangeImage("v2");
  const auto cause = [&] {
    return DiagnoseAtOnce(rollout::ViewOf(scene_.Snapshot()), std::nullopt, kNow).stall;
  };
  EXPECT_EQ(cause(), std::nullopt);
  Show(scene_.AddPod(scene_.Add("v2", 1, 0), "new"),
       {.kind = Kind::kUnready, .unready = {.detail = "a gate"}});
  EXPECT_TRUE(cause().value().message.ends_with(": a gate (1 pod affected)"));
}

TEST_F(DiagnosisTest, OneCrashIsNoLoop) {
  Show(scene_.AddPod(owner_, "a"), {Kind::kCrash, "main", "exit code 1"});
  EXPECT_EQ(Look().reason, "");
}

TEST_F(DiagnosisTest, SlowPodsGetTheDeadlineAfterTheirGracePeriod) {
  scene_.AddPod(owner_, "ending").grace_ends = kNow + seconds(300);
  EXPECT_EQ(Look(360).reason, "");
  EXPECT_EQ(recheck_at_, kNow + seconds(361));
  EXPECT_EQ(Look(361).reason, "PodsTerminating");
  scene_.deployment.deadline.reset();
  EXPECT_EQ(Look(9999).reason, "");
}

}  // namespace
}  // namespace deployment_controller::diagnosis

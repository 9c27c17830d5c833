#include "diagnosis/diagnosis.h"

#include <gtest/gtest.h>

#include "test/support/fixtures/objects.h"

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

  static void Show(apps::Pod& pod, apps::Trouble trouble) {
    pod.trouble = std::make_shared<apps::Trouble>(std::move(trouble));
  }

  DiagnosisTest() { scene_.deployment.deadline = seconds(60); }

  // Diagnoses and stores the answer, as the controller would. The next look finds only what is
  // stored, as after a restart.
  apps::Condition Look(int after_seconds = 0) {
    const rollout::Snapshot snapshot = scene_.Snapshot();
    const Diagnosis diagnosis = Diagnose(rollout::Rollout(snapshot), StoredStall(scene_.deployment),
                                         kNow + seconds(after_seconds));
    recheck_at_ = diagnosis.recheck_at;
    apps::Conditions& conditions = scene_.deployment.status.conditions;
    RecordStall(diagnosis.stall, kNow, conditions);
    return conditions.empty() ? apps::Condition() : conditions.front();
  }

  fixtures::Scene scene_{"v1", 3, 1, 0};
  apps::ReplicaSet& owner_ = scene_.Add("v1", 3, 0);
  std::optional<apps::Timestamp> recheck_at_;
};

TEST_F(DiagnosisTest, TheFirstReasonWins) {
  std::vector<std::string> found;
  const auto look = [&] { found.insert(found.begin(), Look(100).reason); };
  AddPod("unready", Kind::kUnready);
  look();
  scene_.AddPod(owner_, "ending").grace_ends = kNow;
  look();
  for (const Kind kind : {Kind::kUnschedulable, Kind::kCrash, Kind::kContainerConfig,
                          Kind::kInvalidImageName, Kind::kImagePull}) {
    AddPod("troubled", kind);
    look();
  }
  owner_.status.conditions = {{"ReplicaFailure", "True", "FailedCreate", "quota"}};
  look();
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
  Show(scene_.AddPod(owner_, "a"), {Kind::kCrash, "main", "exit code 1", false, kNow});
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

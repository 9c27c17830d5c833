#include "cmd/sim-kubelet/lifecycle/pod.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "test/unit/sim_kubelet/simulated_pod.h"

namespace deployment_controller::lifecycle {
namespace {

TEST_F(SimulatedPod, StartsTurnsReadyAndFallsSilent) {
  AddContainer("containers", "web");
  EXPECT_EQ(StepAt(0).next, At(1));
  EXPECT_EQ(Status("phase"), "Pending");
  EXPECT_EQ(Condition("Ready"), "False");

  EXPECT_EQ(StepAt(1).next, std::nullopt);
  EXPECT_EQ(Status("phase"), "Running");
  EXPECT_EQ(Condition("Ready"), "True");
  EXPECT_EQ(StepAt(5000).status_patch, "");
}

TEST_F(SimulatedPod, IsReadyWithItsSlowestContainer) {
  AddContainer("containers", "slow-start-9");
  AddContainer("containers", "slow-start-4");
  StepAt(0);
  EXPECT_EQ(StepAt(1).next, At(5));
  EXPECT_EQ(StepAt(5).next, At(10));
  EXPECT_EQ(Condition("Ready"), "False");
  StepAt(10);
  EXPECT_EQ(Condition("Ready"), "True");
}

TEST_F(SimulatedPod, StaysPendingWhileItsImageCannotBePulled) {
  AddContainer("containers", "pull-error");
  StepAt(0);
  StepAt(1);
  EXPECT_EQ(Status("containerStatuses/0/state/waiting/reason"), "ErrImagePull");
  StepAt(3);
  EXPECT_EQ(Status("containerStatuses/0/state/waiting/reason"), "ImagePullBackOff");
  EXPECT_EQ(Status("phase"), "Pending");
}

TEST_F(SimulatedPod, ShowsTheExitCodeThroughACrashLoop) {
  AddContainer("containers", "crash-loop-137");
  StepAt(0);
  StepAt(3);
  EXPECT_EQ(Status("containerStatuses/0/state/terminated/reason"), "OOMKilled");
  StepAt(5);
  EXPECT_EQ(Status("containerStatuses/0/state/waiting/reason"), "CrashLoopBackOff");
  EXPECT_EQ(Status("containerStatuses/0/lastState/terminated/exitCode"), 137);
  StepAt(15);
  EXPECT_TRUE(Status("containerStatuses/0/state").contains("running"));
  EXPECT_EQ(Status("containerStatuses/0/restartCount"), 1);
  EXPECT_EQ(Status("containerStatuses/0/lastState/terminated/exitCode"), 137);
  EXPECT_EQ(Condition("Ready", "lastTransitionTime"), kube::api::FormatTimestamp(At(0)));
}

TEST_F(SimulatedPod, WaitsBehindAFailingInitContainer) {
  AddContainer("initContainers", "fine");
  AddContainer("initContainers", "crash-loop");
  AddContainer("containers", "web");
  StepAt(0);
  EXPECT_EQ(StepAt(5).next, At(15));
  EXPECT_EQ(Status("initContainerStatuses/0/state/terminated/reason"), "Completed");
  EXPECT_EQ(Status("initContainerStatuses/1/state/waiting/reason"), "CrashLoopBackOff");
  EXPECT_EQ(Status("containerStatuses/0/state/waiting/reason"), "PodInitializing");
  EXPECT_EQ(Condition("Initialized"), "False");
}

TEST_F(SimulatedPod, KeepsASidecarRunning) {
  AddContainer("initContainers", "proxy");
  pod_["spec"]["initContainers"][0]["restartPolicy"] = "Always";
  AddContainer("containers", "web");
  StepAt(0);
  StepAt(1);
  EXPECT_TRUE(Status("initContainerStatuses/0/state").contains("running"));
  EXPECT_EQ(Condition("Ready"), "True");
}

TEST_F(SimulatedPod, RunsBesideAnUnreadySidecarButIsNotReady) {
  AddContainer("initContainers", "readiness-error");
  pod_["spec"]["initContainers"][0]["restartPolicy"] = "Always";
  AddContainer("containers", "web");
  StepAt(0);
  EXPECT_EQ(
      StepAt(1).warnings,
      (std::vector<Warning>{{"spec.initContainers{readiness-error}", "Unhealthy",
                             "Readiness probe failed: HTTP probe failed with statuscode: 404"}}));
  EXPECT_EQ(Status("containerStatuses/0/ready"), true);
  EXPECT_EQ(Condition("Ready"), "False");
  EXPECT_TRUE(StepAt(2).warnings.empty());
}

TEST_F(SimulatedPod, WaitsBehindAnInitContainerThatRunsOn) {
  AddContainer("initContainers", "runs-on");
  AddContainer("containers", "web");
  StepAt(0);
  EXPECT_TRUE(StepAt(900).warnings.empty());
  EXPECT_TRUE(Status("initContainerStatuses/0/state").contains("running"));
  EXPECT_EQ(Status("containerStatuses/0/state/waiting/reason"), "PodInitializing");
}

TEST_F(SimulatedPod, StartsNoContainerWithoutItsVolumeOrItsSandbox) {
  for (const auto& [image, reason] : {std::pair("volume-error", "FailedMount"),
                                      std::pair("sandbox-error", "FailedCreatePodSandBox")}) {
    pod_ = {};
    AddContainer("containers", "web");
    AddContainer("containers", image);
    const Warning warning = StepAt(0).warnings.at(0);
    EXPECT_EQ(warning.reason, reason);
    EXPECT_EQ(warning.field_path, "");
    EXPECT_EQ(StepAt(900).status_patch, "");
    EXPECT_EQ(Status("containerStatuses/0/state/waiting/reason"), "ContainerCreating");
  }
}

TEST_F(SimulatedPod, ShowsTheRuntimesErrors) {
  AddContainer("containers", "create-error");
  AddContainer("containers", "start-error");
  StepAt(0);
  EXPECT_EQ(StepAt(1).warnings.size(), 2);
  EXPECT_EQ(Status("phase"), "Pending");
  EXPECT_EQ(Status("containerStatuses/0/state/waiting/reason"), "CreateContainerError");
  EXPECT_EQ(Status("containerStatuses/1/state/waiting/reason"), "RunContainerError");
  StepAt(3);
  EXPECT_EQ(Status("containerStatuses/1/state/waiting/reason"), "CrashLoopBackOff");
  EXPECT_EQ(Status("containerStatuses/1/lastState/terminated/reason"), "StartError");
}

TEST_F(SimulatedPod, IsRefusedWithoutRunning) {
  AddContainer("containers", "pod-refused");
  EXPECT_EQ(StepAt(0).next, At(1));
  EXPECT_EQ(StepAt(1).warnings.at(0).reason, "SysctlForbidden");
  EXPECT_EQ(Status("phase"), "Failed");
  EXPECT_TRUE(Status("message").get<std::string>().starts_with("Pod was rejected: "));
}

TEST_F(SimulatedPod, IsEvictedAfterItHasTurnedReady) {
  AddContainer("containers", "pod-evicted");
  StepAt(0);
  EXPECT_EQ(StepAt(1).next, At(5));
  EXPECT_EQ(Condition("Ready"), "True");
  EXPECT_EQ(StepAt(5).warnings.at(0).reason, "Evicted");
  EXPECT_EQ(Status("phase"), "Failed");
  EXPECT_EQ(Status("reason"), "Evicted");
  EXPECT_EQ(Condition("Ready"), "False");
}

TEST_F(SimulatedPod, StopsInASecond) {
  AddContainer("containers", "web");
  StepAt(0);
  StepAt(1);
  DeleteAt(10, 30);
  EXPECT_EQ(StepAt(10).next, At(11));
  EXPECT_FALSE(StepAt(11).remove);
  EXPECT_EQ(Status("phase"), "Succeeded");
  EXPECT_EQ(Condition("Ready"), "False");
  EXPECT_TRUE(StepAt(11).remove);
}

TEST_F(SimulatedPod, TakesItsWholeGracePeriodOnRequest) {
  AddContainer("containers", "slow-stop");
  DeleteAt(10, 30);
  EXPECT_EQ(StepAt(11).next, At(40));
  EXPECT_EQ(StepAt(39).status_patch, "");
  StepAt(40);
  EXPECT_EQ(Status("phase"), "Succeeded");
}

TEST_F(SimulatedPod, IsLeftAloneOnceItHasEnded) {
  AddContainer("containers", "web");
  pod_["status"]["phase"] = "Failed";
  EXPECT_EQ(StepAt(0).status_patch, "");
  EXPECT_FALSE(StepAt(0).remove);
  DeleteAt(1, 30);
  EXPECT_TRUE(StepAt(1).remove);
}

}  // namespace
}  // namespace deployment_controller::lifecycle

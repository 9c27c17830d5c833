// Pods that run to an end, as those of Jobs do.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "test/unit/sim_kubelet/simulated_pod.h"

namespace deployment_controller::lifecycle {
namespace {

class PodOfJob : public SimulatedPod {
 protected:
  void Begin(const char* restart_policy, const char* image) {
    pod_ = {{"spec", {{"restartPolicy", restart_policy}}}};
    conditions_ = json::object();
    AddContainer("containers", image);
  }
};

TEST_F(PodOfJob, EndsAsItsImageAsks) {
  const struct {
    const char* policy;
    const char* image;
    int end;
    const char* phase;
    int exit_code;
  } cases[] = {
      {"Never", "smoke", 4, "Succeeded", 0},
      {"OnFailure", "smoke", 4, "Succeeded", 0},
      {"Never", "smoke:slow-start-20", 24, "Succeeded", 0},
      {"Never", "smoke:job-fails", 3, "Failed", 1},
      {"Never", "smoke:job-fails-42", 3, "Failed", 42},
      {"OnFailure", "smoke:job-fails-0", 3, "Succeeded", 0},
      {"Never", "smoke:late-crash", 5, "Failed", 1},
      {"Never", "smoke:start-error", 1, "Failed", 128},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(std::string(c.policy) + ' ' + c.image);
    Begin(c.policy, c.image);
    StepAt(0);
    EXPECT_EQ(StepAt(c.end - 1).next, At(c.end));
    EXPECT_EQ(Status("phase"), c.end == 1 ? "Pending" : "Running");
    StepAt(c.end);
    EXPECT_EQ(Status("phase"), c.phase);
    EXPECT_EQ(Status("containerStatuses/0/state/terminated/exitCode"), c.exit_code);
    EXPECT_EQ(Condition("Ready"), "False");
  }
}

TEST_F(PodOfJob, HangsUntilItIsDeletedAndThenHasFailed) {
  Begin("Never", "smoke:job-hangs");
  StepAt(0);
  EXPECT_EQ(StepAt(5000).next, std::nullopt);
  EXPECT_EQ(Status("phase"), "Running");
  DeleteAt(5000, 30);
  StepAt(5001);
  EXPECT_EQ(Status("phase"), "Failed");
}

TEST_F(PodOfJob, RestartsAFailureInPlaceUnderOnFailure) {
  Begin("OnFailure", "smoke:job-fails");
  StepAt(0);
  StepAt(15);
  EXPECT_EQ(Status("phase"), "Running");
  EXPECT_EQ(Status("containerStatuses/0/restartCount"), 1);
}

TEST_F(PodOfJob, FailsOnlyOnceItsLastContainerHasEnded) {
  Begin("Never", "job-fails");
  AddContainer("containers", "slow-start-20");
  StepAt(0);
  EXPECT_EQ(StepAt(23).next, At(24));
  EXPECT_EQ(Status("phase"), "Running");
  EXPECT_EQ(Status("containerStatuses/0/restartCount"), 0);
  StepAt(24);
  EXPECT_EQ(Status("phase"), "Failed");
}

TEST_F(PodOfJob, FailsWithAnInitContainer) {
  Begin("Never", "smoke");
  AddContainer("initContainers", "job-fails");
  StepAt(0);
  StepAt(3);
  EXPECT_EQ(Status("phase"), "Failed");
  EXPECT_EQ(Status("containerStatuses/0/state/waiting/reason"), "PodInitializing");
}

TEST_F(PodOfJob, RunsAfterItsInitContainerAndStopsItsSidecar) {
  Begin("Never", "slow-start-5");
  AddContainer("initContainers", "setup");
  AddContainer("initContainers", "proxy");
  pod_["spec"]["initContainers"][1]["restartPolicy"] = "Always";
  StepAt(0);
  StepAt(8);
  EXPECT_EQ(Condition("Ready"), "True");
  EXPECT_TRUE(Status("initContainerStatuses/1/state").contains("running"));
  StepAt(9);
  EXPECT_EQ(Status("phase"), "Succeeded");
  EXPECT_EQ(Status("initContainerStatuses/1/state/terminated/reason"), "Completed");
}

}  // namespace
}  // namespace deployment_controller::lifecycle

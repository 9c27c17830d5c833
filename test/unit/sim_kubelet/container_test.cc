#include "cmd/sim-kubelet/lifecycle/container.h"

#include <gtest/gtest.h>

namespace deployment_controller::lifecycle {
namespace {

TEST(ParseBehaviour, ReadsWordsAnywhereInTheImage) {
  const struct {
    const char* image;
    Behaviour want;
  } cases[] = {
      {"nginx:1.27", {}},
      {"example.test/pull-error:2", {.fault = Fault::kPull}},
      {"web:crash-loop", {.fault = Fault::kCrash, .exit_code = 1}},
      {"web:crash-loop-137", {.fault = Fault::kCrash, .exit_code = 137}},
      {"web:crash-loop-again", {.fault = Fault::kCrash, .exit_code = 1}},
      {"web:crash-loop--3", {.fault = Fault::kCrash, .exit_code = 1}},
      {"web:liveness-error-2", {.fault = Fault::kLiveness, .exit_code = 143}},
      {"web:pull-error-volume-error", {.fault = Fault::kVolume}},
      {"web:slow-start", {.start_time = seconds(30)}},
      {"web:slow-start-99999999999999999999", {.start_time = seconds(30)}},
      {"web:slow-start-5-slow-stop", {.start_time = seconds(5), .slow_stop = true}},
  };
  for (const auto& c : cases) EXPECT_EQ(ParseBehaviour(c.image), c.want) << c.image;
}

TEST(StateAt, FollowsTheImagesTimeline) {
  const struct {
    const char* image;
    int age;
    Stage stage;
    int until;  // 0: never.
    int restarts;
  } cases[] = {
      {"web", -5, Stage::kCreating, 1, 0},
      {"web", 0, Stage::kCreating, 1, 0},
      {"web", 1, Stage::kReady, 0, 0},
      {"slow-start-5", 5, Stage::kStarting, 6, 0},
      {"slow-start-5", 6, Stage::kReady, 0, 0},
      {"pull-error", 1, Stage::kPullFailed, 3, 0},
      {"pull-error", 3, Stage::kPullBackOff, 13, 0},
      {"pull-error", 13, Stage::kPullFailed, 15, 0},
      {"pull-error", 15, Stage::kPullBackOff, 35, 0},
      {"crash-loop", 1, Stage::kStarting, 3, 0},
      {"crash-loop", 3, Stage::kCrashed, 5, 0},
      {"crash-loop", 5, Stage::kCrashBackOff, 15, 0},
      {"crash-loop", 15, Stage::kStarting, 17, 1},
      {"crash-loop", 19, Stage::kCrashBackOff, 39, 1},
      // Runs begin at 1, 15, 39, 83, 167 and 331; the wait after the last is capped at 300 s.
      {"crash-loop", 335, Stage::kCrashBackOff, 635, 5},
      {"late-crash", 1, Stage::kReady, 5, 0},
      {"late-crash", 5, Stage::kCrashed, 7, 0},
      {"late-crash", 7, Stage::kCrashBackOff, 17, 0},
      {"late-crash", 17, Stage::kReady, 21, 1},
      {"liveness-error", 4, Stage::kReady, 5, 0},
      {"liveness-error", 7, Stage::kCrashBackOff, 17, 0},
      {"start-error", 1, Stage::kStartFailed, 3, 0},
      {"start-error", 3, Stage::kCrashBackOff, 13, 0},
      {"start-error", 13, Stage::kStartFailed, 15, 1},
      {"create-error", 900, Stage::kCreateFailed, 0, 0},
      {"readiness-error", 900, Stage::kStarting, 0, 0},
      {"runs-on", 900, Stage::kStarting, 0, 0},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(testing::Message() << c.image << " at " << c.age);
    const ContainerState state = StateAt(ParseBehaviour(c.image), seconds(c.age));
    EXPECT_EQ(state.stage, c.stage);
    EXPECT_EQ(state.until.value_or(seconds(0)).count(), c.until);
    EXPECT_EQ(state.restarts, c.restarts);
  }
}

}  // namespace
}  // namespace deployment_controller::lifecycle

#include "rollout/records/canary_plan.h"

#include <gtest/gtest.h>

#include "rollout/records/annotations.h"
#include "rollout/records/canary_command.h"
#include "rollout/records/policy.h"
#include "test/support/fixtures/objects.h"

namespace deployment_controller::rollout {
namespace {

std::string Reread(std::string_view text) {
  const kube::Result<CanaryPlan> plan = ParseCanaryPlan(text);
  if (!plan) return "error: " + plan.error().message;
  std::string steps;
  for (const CanaryStep& step : *plan) steps += '[' + step.ToString() + ']';
  return steps;
}

std::string StepsTimes(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += "1 1s,";
  return text;
}

TEST(ParseCanaryPlan, TakesTenthsOfAPercentAndDays) {
  const CanaryPlan plan = *ParseCanaryPlan(".5% 1d, 12.50% 1.5D, 100.0% 1d12h30m");
  EXPECT_EQ(plan.at(0).ToString(), "0.5% 24h");
  EXPECT_EQ(plan.at(1).ToString(), "12.5% 36h");
  EXPECT_EQ(plan.at(2).ToString(), "100% 36h30m");
  EXPECT_EQ(plan.at(0).PodsOf(200), 1);
  EXPECT_EQ(plan.at(0).PodsOf(201), 2);
}

TEST(CanaryPlanText, SpacesCaseAndEmptyStepsMakeNoDifference) {
  EXPECT_EQ(Reread("1 2m, 25% 10m, 50% manual"), "[1 2m][25% 10m][50% manual]");
  EXPECT_EQ(Reread(" 25%   Manual,\r\n\t75%\t1H,\n\n"), "[25% manual][75% 1h]");
  EXPECT_EQ(Reread("PREVIEW 90s\n100% 1h30m\n0 0s"), "[preview 1m30s][100% 1h30m][0 0s]");
  EXPECT_EQ(ParseCanaryPlan(StepsTimes(50))->size(), 50);
}

TEST(CanaryPlanText, AnErrorQuotesTheStepAndSaysWhatIsWrong) {
  const std::pair<std::string, const char*> cases[] = {
      {"1 1m, 50% 10 minutes", "step 2 is \"50% 10 minutes\", but a step is a size and a hold"},
      {"25%", "step 1 is \"25%\", but a step is a size and a hold"},
      {"10m 25%", "its size must be a whole number"},
      {"2.25% 1m", "only one decimal"},
      {"100.1% 1m", "more than 100%"},
      {"2.5 1m", "its size must be a whole number"},
      {".% 1m", "its size must be a whole number"},
      {"-1 1m", "its size must be a whole number"},
      {"% 1m", "its size must be a whole number"},
      {"2147483648 1m", "its size must be a whole number"},
      {"101% 1m", "its size is more than 100%"},
      {"1 10", "its hold must be a duration"},
      {"1 1w", "its hold must be a duration"},
      {"1 1d-1h", "its hold must be a duration"},
      {"1 1h1d", "its hold must be a duration"},
      {"1 999999d", "its hold must be a duration"},
      {"1 366d", "longer than a year"},
      {"1 -1s", "its hold must be a duration"},
      {"1 8761h", "longer than a year"},
      {"1 \x1b[2J", "\\x1b"},
      {" ,\n", "it has no step"},
      {StepsTimes(51), "it has 51 steps, and the limit is 50"},
      {"1 1s" + std::string(4093, ' '), "longer than 4096 bytes"},
  };
  for (const auto& [text, words] : cases) {
    EXPECT_NE(Reread(text).find(words), std::string::npos) << Reread(text);
  }
}

TEST(CanaryPlanText, AStepLeavesBothVersionsAPod) {
  const struct {
    const char* size;
    int64_t replicas, want;
  } cases[] = {{"25%", 10, 3}, {"25%", 8, 2},  {"1%", 3, 1},
               {"0", 5, 1},    {"100%", 4, 3}, {"9", 4, 3},
               {"50%", 1, 1},  {"50%", 0, 0},  {"100%", 2147483647, 2147483646}};
  for (const auto& c : cases) {
    EXPECT_EQ(ParseCanaryPlan(std::string(c.size) + " 1s")->front().PodsOf(c.replicas), c.want)
        << c.size << " of " << c.replicas;
  }
}

// Clusters hold these texts, so every later release must read them.
TEST(CanaryFormats, TheStoredTextsStayReadable) {
  const std::string state =
      "v1 attempt=2 before-plan=3 held=1500 held-since=1700000000250 hold=10m inherited=true "
      "phase=stepping reached=true replicas=8 revision=7 size=25% stable=web-5d4f stable-down=true "
      "stage=holding step=2 steps=3 waited=40";
  const CanaryRecord record = CanaryRecord::Parse(state).value();
  EXPECT_EQ(record.place, (CanaryPlace{7, 2, 2}));
  EXPECT_EQ(record.held.Elapsed(fixtures::kNow + std::chrono::seconds(1)),
            std::chrono::milliseconds(2250));
  EXPECT_EQ(record.ToString(), state);
  EXPECT_EQ(CanaryRecord::Parse(state + " later=field"), record);

  for (const char* text :
       {"v1 attempt=1 before-plan=0 cause=crash_loop finding=It\\040crashes. phase=aborted "
        "revision=2 stable=web-5d4f stage=aborted step=1 steps=1",
        "v1 attempt=1 before-plan=0 phase=none revision=2 stage=done standing=good step=1",
        "v1 attempt=1 before-plan=0 lacked-stable=true phase=none revision=1 stage=done step=1",
        "v1 attempt=2 before-plan=0 revision=2 stage=pending step=1"}) {
    EXPECT_EQ(CanaryRecord::Parse(text).value().ToString(), text);
  }

  const std::string command =
      "v1 attempt=1 expires=1700000011000 id=a1 outcome=pending revision=2 step=1 "
      "verb=promote-full";
  EXPECT_EQ(CanaryCommand::Parse(command).value().verb, CanaryCommand::Verb::kPromoteFully);
  EXPECT_EQ(CanaryCommand::Parse(command).value().ToString(), command);
}

TEST(CanaryFormats, RecordsOfFormatVersion2OpenWhole) {
  fixtures::Scene scene("web", 1, 1, 0);
  apps::ReplicaSet& replica_set = scene.Add("web", 1, 1);
  const auto open = [&](const std::string& fields) {
    replica_set.annotations.Set(kCanaryState, "web/v1 attempt=2 revision=1 step=2 " + fields);
    return CanaryRecordOf(replica_set).value();
  };
  const std::pair<const char*, Stage> stages[] = {
      {"phase=stepping", Stage::kApproaching},
      {"phase=stepping reached=true held-since=5", Stage::kHolding},
      {"phase=stepping reached=true held=5", Stage::kInterrupted},
      {"phase=stepping reached=true held-since=5 overtime=true", Stage::kAwaiting},
      {"phase=finishing", Stage::kFinishing},
      {"phase=aborted", Stage::kAborted},
      {"phase=none", Stage::kDone},
      {"", Stage::kPending},
  };
  for (const auto& [fields, stage] : stages) EXPECT_EQ(open(fields).stage, stage) << fields;

  EXPECT_EQ(
      open("phase=stepping reached=true held=1500 held-since=7 waited=40 outage=true replicas=8 "
           "size=25% stable=old steps=3"),
      (CanaryRecord{.place = {1, 2, 2},
                    .stage = Stage::kHolding,
                    .stable = "old",
                    .inherited = true,
                    .steps = 3,
                    .size = "25%",
                    .held = {std::chrono::milliseconds(1500), Moment(std::chrono::milliseconds(7))},
                    .waited = {std::chrono::milliseconds(40)},
                    .replicas = 8,
                    .outage = true,
                    .lenient = true}));
  const CanaryRecord aborted = open("phase=aborted cause=check finding=Too\\040slow. older=true");
  EXPECT_TRUE(aborted.cause == AbortCause::kCheck && aborted.finding == "Too slow." &&
              aborted.abort_is_older);
  EXPECT_EQ(open("").place, (CanaryPlace{1, 3, 1}))
      << "a removed plan's place is not entered again";

  replica_set.annotations.Set(kCanaryProven, "web/true");
  EXPECT_EQ(open("phase=none").standing, Standing::kReleased);
}

TEST(CanaryFormats, ARecordCountsOnlyOnItsOwnReplicaSetAndRevision) {
  fixtures::Scene scene("v1", 1, 1, 0);
  apps::ReplicaSet& replica_set = scene.Add("v1", 1, 1);
  const std::pair<const char*, bool> cases[] = {
      {"v1/v1 attempt=1 phase=stepping revision=1 step=1", true},
      {"v2/v1 attempt=1 phase=stepping revision=1 step=1", false},
      {"v1/v1 attempt=1 phase=stepping revision=2 step=1", false},
      {"v1/v2 attempt=1 phase=stepping revision=1 step=1", false},
      {"v1/v1 attempt=1 phase=stepping revision=1 step=0", false},
      {"v1/v1 attempt=1 phase=stepping revision=1 step=51", false},
      {"v1/v1 attempt=1 phase=other revision=1 step=1", false},
  };
  for (const auto& [text, counts] : cases) {
    replica_set.annotations.Set(kCanaryState, text);
    EXPECT_EQ(CanaryRecordOf(replica_set).has_value(), counts) << text;
  }
}

TEST(NamespaceDefaults, ADeploymentsOwnKeyWinsAndNoneTurnsOneOff) {
  const apps::Namespace ns{.annotations = {{kCanaryPlan, "1 manual"},
                                           {kOnFailure, "undo"},
                                           {kPodReplacementPolicy, "TerminationComplete"},
                                           {kRoute, "httproute/shop"}}};
  apps::Deployment deployment;
  Policy policy = PolicyOf(deployment, &ns);
  EXPECT_TRUE(policy.plan.value().inherited);
  EXPECT_EQ(policy.on_failure, OnFailure::kUndo);
  EXPECT_TRUE(policy.count_terminating_pods);
  EXPECT_FALSE(policy.route);
  ASSERT_EQ(PolicyWarnings(deployment, &ns).size(), 1);
  EXPECT_TRUE(PolicyWarnings(deployment, &ns)[0].message.starts_with(
      "Ignoring the Namespace's annotation deployment-controller.io/route"));

  deployment.annotations = {
      {kCanaryPlan, " None\n"}, {kOnFailure, "restore"}, {kPodReplacementPolicy, "none"}};
  policy = PolicyOf(deployment, &ns);
  EXPECT_FALSE(policy.plan);
  EXPECT_EQ(policy.on_failure, OnFailure::kRestore);
  EXPECT_FALSE(policy.count_terminating_pods);
  EXPECT_EQ(PolicyWarnings(deployment, nullptr), std::vector<Event>());
}

TEST(JobHold, NamesACronJob) {
  const CanaryPlan plan = *ParseCanaryPlan("preview Job/Smoke.v2, 10% 5m");
  EXPECT_EQ(plan.front().ToString(), "preview job/smoke.v2");
  EXPECT_FALSE(plan.front().IsManual());
  for (const std::string& hold : {std::string("job/"), std::string("job/a/b"),
                                  std::string("job/a=b"), "job/" + std::string(53, 'a')})
    EXPECT_TRUE(ParseCanaryPlan("1 " + hold).error().message.ends_with("the name of a CronJob"))
        << hold;
}

}  // namespace
}  // namespace deployment_controller::rollout

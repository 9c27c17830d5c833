#include "rollout/release/machine.h"
#include <gtest/gtest.h>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace deployment_controller::rollout {
namespace {

using namespace std::chrono_literals;
using enum Stage;
using Verb = CanaryCommand::Verb;
using Verdict = CheckFindings::Verdict;

constexpr Moment kMoment(1'700'000'000s);

const CanaryPlan& ThePlan() {
  static const CanaryPlan plan = *ParseCanaryPlan("1 1m, 50% manual");
  return plan;
}

// The record of a release that has been in `stage` for 10 s. It awaits a person at step 2.
CanaryRecord RecordIn(Stage stage) {
  CanaryRecord record{.place = {2, 1, stage == kAwaiting || stage == kFinishing ? 2 : 1},
                      .stage = stage};
  if (stage == kPending || stage == kDone) return record;
  const CanaryStep& step = ThePlan().at(record.place.step - 1);
  record.stable = "old";
  record.steps = 2;
  record.size = step.SizeText();
  record.hold = step.HoldText();
  if (record.HasReachedStep()) record.replicas = 4;
  if (stage == kHolding || stage == kAwaiting) record.held.since = kMoment - 10s;
  if (stage == kApproaching || stage == kInterrupted || stage == kFinishing)
    record.waited.since = kMoment - 10s;
  return record;
}

// Four replicas, and a canary that has its step's pods beside a stable version that serves.
Observation AllIsWell() {
  return {.replicas = 4,
          .deadline = 600s,
          .name = "new",
          .has_replicas = true,
          .serves = true,
          .stable = "old",
          .has_sizes = true,
          .is_up = true};
}

// A letter for the stage, and then the step if the release is at one.
std::string Brief(const CanaryRecord& record) {
  constexpr const char* kNames[] = {"P", "Ap", "H", "I", "Aw", "F", "X", "D"};
  return kNames[static_cast<size_t>(record.stage)] +
         (record.IsAtStep() ? std::to_string(record.place.step) : "");
}

TEST(Machine, HasAnAnswerForEachStageAndObservation) {
  const struct {
    const char* observed;
    std::function<void(Observation&)> change;
    // From Pending, Approaching, Holding, Interrupted, Awaiting, Finishing, Aborted (X) and Done. A
    // dash stands for a command that is refused before it gets here.
    std::string want;
    kube::Duration later{};
  } rows[] = {
      {"all is well", [](auto&) {}, "H1 H1 H1 H1 Aw2 F X D"},
      {"the hold's time has passed", [](auto&) {}, "H1 H1 Ap2 H1 Aw2 F X D", 50s},
      {"the sizes are not the step's", [](auto& o) { o.has_sizes = false; },
       "Ap1 Ap1 H1 H1 Aw2 F X D"},
      {"a canary pod is lacking", [](auto& o) { o.is_up = false; }, "Ap1 Ap1 I1 I1 I2 F X D", 50s},
      {"the route lacks our weights", [](auto& o) { o.lacks_weights = true; },
       "Ap1 Ap1 Ap1 Ap1 Ap2 F X D"},
      {"a member of its group is behind",
       [](auto& o) {
         o.group = {.name = "shop", .slowest = {{"api", 0}}};
       },
       "H1 H1 Aw1 H1 Aw2 F X D", 50s},
      {"a promotion, while a member is behind",
       [](auto& o) {
         o.group = {.name = "shop", .slowest = {{"api", 0}}};
         o.command = Verb::kPromote;
       },
       "- Ap1 H1 I1 Aw2 - - -"},
      {"a pause", [](auto& o) { o.stands_still = true; }, "Ap1 Ap1 I1 I1 I2 F X D", 50s},
      {"a pause before the first pod",
       [](auto& o) {
         o.stands_still = true;
         o.has_replicas = false;
       },
       "P Ap1 I1 I1 I2 F X D"},
      {"0 replicas", [](auto& o) { o.replicas = 0; }, "Ap1 Ap1 I1 I1 I2 F X D", 50s},
      {"the template has moved on", [](auto& o) { o.has_template = false; }, "P Ap1 I1 I1 I2 F X D",
       50s},
      {"the plan cannot be followed", [](auto& o) { o.problem = "why"; }, "Ap1 Ap1 I1 I1 I2 F X D",
       50s},
      {"the plan is removed", [](auto& o) { o.exemption = Exemption::kNoPlan; }, "P P P P P D X D"},
      {"it is a rollback", [](auto& o) { o.exemption = Exemption::kReleased; },
       "D H1 H1 H1 Aw2 F X D"},
      {"there is no stable version", [](auto& o) { o.exemption = Exemption::kNoStable; },
       "D H1 H1 H1 Aw2 F X D"},
      {"the strategy does not suit", [](auto& o) { o.exemption = Exemption::kStrategy; },
       "D H1 H1 H1 Aw2 F X D"},
      {"it has every replica", [](auto& o) { o.complete = true; }, "H1 H1 H1 H1 Aw2 D X D"},
      {"it is the last good revision", [](auto& o) { o.good = true; }, "D D D D D D D D"},
      {"it crashes", [](auto& o) { o.crash = "It crashes."; }, "X X X X X X X D"},
      {"it is overdue",
       [](auto& o) {
         o.overdue = true;
         o.is_up = false;
       },
       "X X I1 X I2 X X D"},
      {"a check fails", [](auto& o) { o.verdict = Verdict::kFailed; }, "X X X X X F X D"},
      {"a check fails in a pause",
       [](auto& o) {
         o.verdict = Verdict::kFailed;
         o.stands_still = true;
       },
       "X X X X X F X D"},
      {"a check fails while a pod is lacking",
       [](auto& o) {
         o.verdict = Verdict::kFailed;
         o.is_up = false;
       },
       "X X X X X F X D"},
      {"the checks pass", [](auto& o) { o.verdict = Verdict::kPassed; }, "H1 H1 Ap2 H1 Aw2 F X D",
       50s},
      {"the checks cannot decide", [](auto& o) { o.verdict = Verdict::kUndecided; },
       "H1 H1 Aw1 H1 Aw2 F X D", 51s},
      {"the checks find an outage", [](auto& o) { o.verdict = Verdict::kOutage; },
       "H1 H1 Aw1 H1 Aw2 F X D", 51s},
      {"stable is down", [](auto& o) { o.stable_is_down = true; }, "H1 H1 Ap2 H1 Aw2 F X D", 50s},
      {"stable is down, and all else fails",
       [](auto& o) {
         o.stable_is_down = o.overdue = true;
         o.crash = "It crashes.";
         o.verdict = Verdict::kFailed;
       },
       "H1 H1 H1 H1 Aw2 F X D"},
      {"stable is down, and the canary crashes and does not serve",
       [](auto& o) {
         o.stable_is_down = true;
         o.serves = false;
         o.crash = "It crashes.";
       },
       "X X X X X X X D"},
      {"promote", [](auto& o) { o.command = Verb::kPromote; }, "- Ap2 Ap2 Ap2 F - - -"},
      {"promote --full", [](auto& o) { o.command = Verb::kPromoteFully; }, "- F F F F - - -"},
      {"abort", [](auto& o) { o.command = Verb::kAbort; }, "- X X X X X - -", 50s},
      {"retry", [](auto& o) { o.command = Verb::kRetry; }, "- - - - - - Ap1 -"},
  };
  for (const auto& row : rows) {
    Observation seen = AllIsWell();
    row.change(seen);
    std::string got;
    for (const Stage stage :
         {kPending, kApproaching, kHolding, kInterrupted, kAwaiting, kFinishing, kAborted, kDone}) {
      if (!got.empty()) got += ' ';
      const bool refused = got.size() < row.want.size() && row.want[got.size()] == '-';
      got +=
          refused ? "-" : Brief(Next(RecordIn(stage), ThePlan(), seen, kMoment + row.later).record);
    }
    EXPECT_EQ(got, row.want) << row.observed;
  }
}

TEST(Machine, APreviewNeedsNoEvidenceButCanFail) {
  CanaryRecord record = RecordIn(kHolding);
  record.size = "preview";
  const auto after = [&](Verdict verdict) {
    Observation seen = AllIsWell();
    seen.verdict = verdict;
    return Brief(
        Next(record, *ParseCanaryPlan("preview 1m, 50% manual"), seen, kMoment + 51s).record);
  };
  EXPECT_EQ(after(Verdict::kUndecided), "Ap2");
  EXPECT_EQ(after(Verdict::kSuspect), "Aw1");
  EXPECT_EQ(after(Verdict::kFailed), "X");
}

TEST(Machine, WritesDownWhatAVersionHasShown) {
  const auto standing_after = [](Stage stage, const std::function<void(Observation&)>& change) {
    Observation seen = AllIsWell();
    change(seen);
    return Next(RecordIn(stage), ThePlan(), seen, kMoment).record.standing;
  };
  EXPECT_EQ(standing_after(kHolding, [](auto&) {}), Standing::kUntried);
  EXPECT_EQ(standing_after(kDone, [](auto& o) { o.serves = false; }), Standing::kUntried);
  EXPECT_EQ(standing_after(kDone, [](auto&) {}), Standing::kServed);
  EXPECT_EQ(standing_after(kAwaiting, [](auto& o) { o.command = Verb::kPromote; }),
            Standing::kServed);
  EXPECT_EQ(standing_after(kAwaiting,
                           [](auto& o) {
                             o.command = Verb::kPromote;
                             o.replicas = 0;
                           }),
            Standing::kReleased);
  EXPECT_EQ(standing_after(kFinishing, [](auto& o) { o.good = true; }), Standing::kGood);

  CanaryRecord finishing = RecordIn(kFinishing);
  finishing.standing = Standing::kReleased;
  Observation seen = AllIsWell();
  seen.command = Verb::kAbort;
  EXPECT_EQ(Next(finishing, ThePlan(), seen, kMoment).record.standing, Standing::kUntried);
}

TEST(Machine, SaysWhyItSkipsAPlanAndBeginsItIfStableTurnsUp) {
  Observation seen = AllIsWell();
  seen.stable.clear();
  seen.exemption = Exemption::kNoStable;
  const Transition skipped = Next(RecordIn(kPending), ThePlan(), seen, kMoment);
  EXPECT_EQ(skipped.events,
            (std::vector<Event>{{"PlanSkipped",
                                 "Revision 2 runs no steps, because there is no stable revision",
                                 false, true}}));
  EXPECT_EQ(Brief(Next(skipped.record, ThePlan(), seen, kMoment).record), "D");
  EXPECT_EQ(Brief(Next(skipped.record, ThePlan(), AllIsWell(), kMoment).record), "H1");
}

TEST(Machine, FollowsAnEditOfThePlan) {
  const auto after = [](const char* plan) {
    return Next(RecordIn(kAwaiting), *ParseCanaryPlan(plan), AllIsWell(), kMoment).record;
  };
  EXPECT_EQ(after("1 1m, 50% 1h").held.Elapsed(kMoment), 10s);
  EXPECT_EQ(after("1 1m, 75% manual").held.Elapsed(kMoment), 0s);
  EXPECT_EQ(after("1 manual").place, (CanaryPlace{2, 2, 1}));
  EXPECT_EQ(after("1 1m, 50% 5s").stage, kFinishing);
}

TEST(Machine, AJobPassesItsStepOnlyWithTheChecks) {
  const CanaryPlan plan = *ParseCanaryPlan("1 job/smoke, 50% manual");
  Observation seen = AllIsWell();
  seen.verdict = Verdict::kUndecided;
  const CanaryRecord testing = Next(RecordIn(kPending), plan, seen, kMoment).record;
  EXPECT_EQ(Brief(testing), "H1");
  EXPECT_EQ(testing.waited.since, kMoment);
  seen.verdict = Verdict::kPassed;
  EXPECT_EQ(Next(testing, plan, seen, kMoment + 1h).record, testing);

  // A success counts even if it is seen only after the deadline.
  seen.test = apps::Job::State::kSucceeded;
  seen.verdict = Verdict::kUndecided;
  seen.overdue = true;
  const CanaryRecord tested = Next(testing, plan, seen, kMoment + 30s).record;
  EXPECT_EQ(Brief(tested), "H1");
  EXPECT_EQ(tested.tested, 30s);
  EXPECT_EQ(CanaryRecord::Parse(tested.ToString()), tested);

  seen = AllIsWell();
  seen.verdict = Verdict::kPassed;
  EXPECT_EQ(Brief(Next(tested, plan, seen, kMoment + 31s).record), "Ap2");
  const CanaryRecord edited =
      Next(tested, *ParseCanaryPlan("1 job/other, 50% manual"), seen, kMoment + 31s).record;
  EXPECT_EQ(Brief(edited), "H1");
  EXPECT_EQ(edited.AwaitedTest(), "other");
}

TEST(Machine, AJobThatFailsOrHangsAborts) {
  const CanaryPlan plan = *ParseCanaryPlan("1 job/smoke");
  Observation seen = AllIsWell();
  const CanaryRecord testing = Next(RecordIn(kPending), plan, seen, kMoment).record;
  seen.overdue = true;
  seen.test_finding = "About the Job.";
  const CanaryRecord hung = Next(testing, plan, seen, kMoment + 601s).record;
  EXPECT_EQ(Brief(hung) + hung.finding, "XAbout the Job.");
  seen.test = apps::Job::State::kFailed;
  EXPECT_EQ(Next(testing, plan, seen, kMoment).record.cause, AbortCause::kTest);
  seen.stable_is_down = true;
  EXPECT_EQ(Brief(Next(testing, plan, seen, kMoment).record), "H1");
}

TEST(Machine, AGroupsAbortSparesTheOnlyPodsThatServe) {
  Observation seen = AllIsWell();
  seen.group = {.name = "shop"};
  const CanaryRecord member = Next(RecordIn(kHolding), ThePlan(), seen, kMoment).record;
  seen.group.abort = {1, "api"};
  EXPECT_EQ(Brief(Next(member, ThePlan(), seen, kMoment).record), "X");
  seen.stable_is_down = true;
  EXPECT_EQ(Brief(Next(member, ThePlan(), seen, kMoment + 1h).record), "Aw1");
}

}  // namespace

}  // namespace deployment_controller::rollout

#include "rollout/planner/canary_advance.h"

#include <optional>
#include <string>
#include <utility>
#include "rollout/group/member.h"
#include "rollout/history/turns.h"
#include "rollout/identity/standstill.h"
#include "rollout/records/annotations.h"
#include "rollout/release/canary_checks.h"
#include "rollout/release/canary_tests.h"
#include "rollout/release/command_rules.h"
#include "rollout/release/crashes.h"
#include "rollout/release/machine.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/sizing/availability.h"
#include "rollout/status/progress.h"
#include "rollout/traffic/step_sizes.h"

namespace deployment_controller::rollout {
namespace {

void ObserveTest(const Rollout& rollout, const CanaryRecord& record, Observation& seen) {
  const std::string cron_job = record.AwaitedTest();
  if (cron_job.empty() || rollout.current == nullptr) return;
  // The Job may have succeeded while the daemon was down.
  if (rollout.snapshot.tests.blindness.is_unknown && record.stage == Stage::kHolding)
    seen.overdue = false;
  const apps::Job* job = AwaitedJob(rollout);
  // A Job fails when its pods are deleted with it.
  if (job != nullptr && (!job->deleting || job->state == apps::Job::State::kSucceeded))
    seen.test = job->state;
  seen.test_finding = "Job \"" + JobNameOf(*rollout.current, record) + "\" of CronJob " + cron_job +
                      (seen.test == apps::Job::State::kFailed ? " has failed: " + job->failure
                       : job != nullptr                       ? " has not ended."
                                                              : " could not be started.");
}

void ObservePresentTemplate(const Rollout& rollout, const CanaryRecord& record, kube::WallTime now,
                            Observation& seen) {
  const Canary& canary = rollout.canary;
  const std::optional<Setting>& plan = rollout.policy.plan;
  seen.inherited = plan ? plan->inherited : canary.plan_is_hidden;
  seen.problem = canary.problem;
  seen.exemption = canary.exemption;
  seen.complete = CurrentIsComplete(rollout);
  seen.overdue = CanaryMissedDeadline(rollout, record, kube::api::ToTimestamp(now));
  ObserveTest(rollout, record, seen);
  if (const CanaryStep* step = canary.step()) {
    seen.has_sizes = HasSizesOf(rollout, *step);
    seen.is_up = CanaryIsUp(rollout, *step);
    seen.lacks_weights = LacksRouting(rollout, *step);
  }
  if (rollout.policy.checks) {
    seen.verdict = CheckFindings::Verdict::kUndecided;
    seen.summary = SummaryOfChecks(rollout);
  }
}

// The ReplicaSet of `release` is null while the present template has none.
Observation Observe(const Rollout& rollout, const KnownRelease& release, kube::WallTime now) {
  const apps::ReplicaSet* own = release.replica_set;
  Observation seen{.stands_still = Standstill(rollout).has_value(),
                   .replicas = rollout.desired,
                   .deadline = rollout.deployment.deadline,
                   .has_template = own == rollout.current,
                   .group = rollout.snapshot.group};
  if (!seen.group.name.empty()) {
    const int32_t arrived = rollout.snapshot.hints.arrival.round;
    // An abort that has come since the template arrived ends its release too.
    const bool is_overtaken = seen.has_template && release.record.stage == Stage::kPending &&
                              arrived > 0 && arrived <= seen.group.abort.round &&
                              seen.group.abort.origin != rollout.deployment.id.name;
    seen.group.next_round = is_overtaken ? arrived : NextRoundOf(rollout.snapshot);
  }
  const apps::ReplicaSet* stable =
      seen.has_template ? rollout.canary.stable : rollout.Claimed(release.record.stable);
  if (stable != nullptr) seen.stable = stable->id.name;
  seen.stable_is_down = seen.has_template ? rollout.canary.stable_is_down
                                          : stable == nullptr || InTrouble(rollout, *stable);
  if (seen.has_template) ObservePresentTemplate(rollout, release.record, now, seen);
  if (own == nullptr) return seen;

  const GoodRevisions good = GoodRevisionsOf(rollout);
  seen.name = own->id.name;
  seen.has_replicas = own->size > 0;
  if (const CheckFindings* findings = FindingsAbout(rollout, *own)) {
    seen.verdict = findings->verdict;
    seen.summary = SummaryOfChecks(rollout);
  }
  seen.serves = LastingPods(*own) > 0;
  seen.good = own == good.last;
  // To start an earlier version in place of a failed one is a recovery, which a user must ask for.
  seen.dropped = own == good.dropped && rollout.policy.on_failure != OnFailure::kNothing;
  if (release.record.IsUnderWay() && seen.KeepsPods()) {
    seen.crash = CrashOfCanaryAlone(rollout, *own, stable, now);
  }
  // A crash is judged by the listed pods, even where the record is behind them.
  if (!seen.crash.empty() && stable != nullptr && InTrouble(rollout, *stable))
    seen.stable_is_down = true;
  return seen;
}

std::string DescribeRecord(const CanaryRecord& record) {
  if (record.stage == Stage::kPending) return "record that no plan has begun on";
  if (record.stage == Stage::kAborted) return "record the abort of";
  if (record.stage == Stage::kFinishing) return "record the end of the steps on";
  if (record.IsAtStep()) {
    return "record " + std::string(record.held.since ? "the hold at " : "") + record.StepText() +
           " on";
  }
  if (record.standing >= Standing::kReleased) return "record the release of";
  return record.standing == Standing::kServed ? "record the first available pod of"
                                              : "record that no plan applies to";
}

void AddResultsOfChecks(const Rollout& rollout, const apps::ReplicaSet& canary, Step& step) {
  const CheckFindings* findings = FindingsAbout(rollout, canary);
  if (findings == nullptr || findings->results == OwnAnnotation(canary, kCanaryChecks)) return;
  auto& write = std::get<Annotate>(step.action);
  if (write.set.empty()) {
    write.description = "store the results of the checks on ReplicaSet " + write.name;
    step.reason = "explain shows them";
  }
  write.set.Set(kCanaryChecks, OwnAnnotationValue(write.name, findings->results));
}

// Without a plan, only the records of releases that have not ended are kept up.
bool KeepsRecord(const Rollout& rollout, const apps::ReplicaSet* replica_set) {
  if (rollout.policy.plan) return true;
  if (replica_set == rollout.current && rollout.canary.IsAborted()) return true;
  const std::optional<CanaryRecord> stored =
      replica_set != nullptr ? LatestRecordOf(*replica_set) : std::nullopt;
  return stored && stored->stage != Stage::kDone;
}

Steps Advance(const Rollout& rollout, KnownRelease release, kube::WallTime now) {
  const apps::ReplicaSet& own = *release.replica_set;
  const ClockJumpInPlan& jump = rollout.snapshot.hints.plan_clock_jump;
  for (Stopwatch* watch : {&release.record.held, &release.record.waited}) {
    if (watch->since && watch->since == jump.since) *watch->since += jump.by;
  }

  Step step{Annotate{.name = own.id.name}, "it has expired, or has nothing to act on"};
  auto& write = std::get<Annotate>(step.action);
  Observation seen = Observe(rollout, release, now);
  seen.command = AnswerCommand(rollout, own, now, write);
  const std::optional<CanaryCommand> obeyed = seen.command ? CanaryCommandOf(own) : std::nullopt;
  seen.command_is_to_group = obeyed && obeyed->to_group && !seen.group.name.empty();
  if (obeyed) seen.user = obeyed->user;
  Transition next = Next(release.record, rollout.canary.steps, seen, now);

  const std::optional<CanaryRecord> stored = LatestRecordOf(own);
  if (next.record != stored && KeepsRecord(rollout, &own)) {
    write.set.Set(kCanaryState, OwnAnnotationValue(own.id.name, next.record.ToString()));
    write.description = DescribeRecord(next.record) + " ReplicaSet " + own.id.name;
    write.events = std::move(next.events);
    step.reason = next.reason;
    const bool was_aborted =
        next.record.abort_is_older || (stored && stored->stage == Stage::kAborted);
    if (next.record.stage == Stage::kAborted && !was_aborted) write.abort = next.record.cause;
    const bool has_completed = release.record.IsUnderWay() && next.record.stage == Stage::kDone &&
                               (seen.complete || seen.good);
    AddTurn(rollout, own, {release.record, next.record, obeyed, has_completed}, now, write);
  }
  if (write.abort == AbortCause::kCrashLoop && !rollout.snapshot.facts.pods_are_live) {
    return {{ListPods{}, "the cache may show crashing pods that have gone"}};
  }
  AddResultsOfChecks(rollout, own, step);
  if (write.set.empty()) return {};
  return {std::move(step)};
}

// A plan turns to another stable version, or goes on without one, only if its own has really gone.
Steps LookForStable(const Rollout& rollout, const std::string& name) {
  if (name.empty() || rollout.Claimed(name) != nullptr ||
      rollout.snapshot.facts.read_names.contains(name)) {
    return {};
  }
  return {{ReadReplicaSet{name}, "the cache may lack the stable version"}};
}

// Admission may refuse every write to an old ReplicaSet, and that must not hold up a release. So an
// empty one is left alone, unless it may have to serve, or somebody waits for an answer.
bool IsInPlay(const Rollout& rollout, const apps::ReplicaSet& replica_set) {
  return replica_set.size > 0 || &replica_set == GoodRevisionsOf(rollout).last ||
         (&replica_set == rollout.canary.stable && rollout.canary.Applies()) ||
         HasPendingCommand(replica_set);
}

}  // namespace

Steps AdvanceReleases(const Rollout& rollout, kube::WallTime now) {
  const Canary& canary = rollout.canary;
  if (!canary.record || (canary.plan_is_hidden && rollout.snapshot.onlooker_time)) return {};
  if (Steps reads = LookForStable(rollout, canary.record->stable); !reads.empty()) return reads;
  // The other records come first, since they tell which version is stable.
  for (const KnownRelease& each : canary.others) {
    if (!IsInPlay(rollout, *each.replica_set)) continue;
    if (Steps steps = Advance(rollout, each, now); !steps.empty()) return steps;
  }
  if (rollout.current == nullptr) return {};
  return Advance(rollout, {rollout.current, *canary.record}, now);
}

void AddFirstRecord(const Rollout& rollout, kube::WallTime now, Create& create) {
  const std::optional<CanaryRecord>& record = rollout.canary.record;
  if (!record || !KeepsRecord(rollout, nullptr)) return;
  Transition first =
      Next(*record, rollout.canary.steps, Observe(rollout, {nullptr, *record}, now), now);
  apps::NewReplicaSet& wanted = create.replica_set;
  wanted.annotations.Set(kCanaryState, OwnAnnotationValue(wanted.name, first.record.ToString()));
  create.events = std::move(first.events);
}

void AddFirstRecord(const Rollout& rollout, Refresh& refresh) {
  const std::optional<CanaryRecord>& record = rollout.canary.record;
  if (!record || !refresh.annotations.Find(kRevision) || !KeepsRecord(rollout, rollout.current))
    return;
  refresh.annotations.Set(kCanaryState, OwnAnnotationValue(refresh.name, record->ToString()));
}

}  // namespace deployment_controller::rollout
